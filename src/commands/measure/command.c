#include "commands/measure/command.h"

#include "base/clock.h"
#include "base/files.h"
#include "base/units.h"
#include "commands/progress.h"
#include "output/cell_table.h"
#include "output/page.h"
#include "speed/speed.h"

static double planned(const Summary *summary)
{
    return summary->planned;
}

/* Takes the summaries of one engine. */
static void add_planned_cells(Document *document, const GPtrArray *summaries)
{
    static const Column columns[] = {{"cell", ALIGN_LEFT, .text = column_suite},
                                     {"runs", .number = planned},
                                     {"basis", ALIGN_LEFT, .path = "basis"},
                                     {0}};
    const Cell *first = &((const Summary *)summaries->pdata[0])->cell;
    const char *varying = results_varying_axes(summaries);
    g_autofree char *shared = cell_labels_except(first, AXIS_CONDITION, varying);
    text_paragraph(document_text(document), "Engine %s%s%s.", first->engine, *shared ? ": " : "", shared);
    document_add_cells(document, &(Section){.columns = columns, .grouping = GROUP_BY_CONDITIONS}, summaries, varying);
    g_string_append_c(document_text(document), '\n');
}

static int print_dry_run(const MeasureSettings *settings, JobList *list, GError **error)
{
    g_autoptr(Document) document = output_new(&settings->output);
    g_autoptr(Groups) engines = groups_new();
    g_autoptr(GArray) no_samples = array_new(Sample);
    double expected_s = 0;
    gint64 attempts = 0;
    for (guint i = 0; i < list->jobs->len; i++) {
        const Job *job = &g_array_index(list->jobs, Job, i);
        Summary *summary = summary_new(&job->cell, no_samples);
        summary->planned = job->runs;
        g_ptr_array_add(document->results->summaries, summary);
        groups_add(engines, g_strdup(job->cell.engine), summary);
        if (job->start_unix_ns)
            expected_s = (double)(job->start_unix_ns - clock_read_ns(CLOCK_REALTIME)) / NS_PER_S;
        expected_s += job->engine->estimate_s(list->context, job);
        attempts += job->runs;
    }
    findings_add_all(document->results->findings, list->context->findings);
    for (guint i = 0; document->form == FORM_TEXT && i < engines->all->len; i++)
        add_planned_cells(document, engines->all->pdata[i]);
    g_string_append_printf(document_text(document), "%s cells, %s attempts, roughly %s (modelled).\n",
                           units_grouped(list->jobs->len), units_grouped(attempts), progress_format_time(expected_s));
    json_set_at(document->fields, "expected_s", json_figure((double)(gint64)(expected_s + 1)));
    return output_document(&settings->output, document, error);
}

/* `page` and `device` may be NULL. */
static int print_recording(const MeasureSettings *settings, const RunContext *context, const Recording *recording,
                           Destination *page, Destination *device, GError **error)
{
    g_autoptr(Document) document = output_new(&settings->output);
    Results *results = document->results;
    if (!store_read_results(recording->database, recording->run, results, error))
        return ERROR_FAULT;
    results_finish(results);
    cell_tables_add(document);
    /* The files are written even where nobody reads the output any more. */
    g_autoptr(GError) unprinted = NULL;
    int status = output_document(&settings->output, document, &unprinted);
    /* There is no `error` after a run that failed, whose times are not saved. */
    if ((device && error && !speed_save_device(context->catalog, results, device, error)) ||
        !output_page(&settings->output, page, document, error))
        return ERROR_FAULT;
    if (unprinted)
        g_propagate_error(error, g_steal_pointer(&unprinted));
    return status;
}

static gboolean check_is_not_database(const char *option, const char *path, const char *database, GError **error)
{
    return !path || !files_are_same(path, database) ||
           error_input(error, "%s would replace the database %s. Name another file.", option, path);
}

int command_measure(JobList *list, const MeasureSettings *settings, GError **error)
{
    g_autoptr(Destination) page = NULL, device = NULL;
    if (!output_claim_page(&settings->output, &page, error) || (page && !page_check_size(list->jobs->len, error)))
        return ERROR_INPUT;
    /* Measurements cannot be made again from a database, so only --force replaces a device file. */
    DestinationRule rule = {"--save-device", .force = settings->output.force};
    if (settings->device_file && !(device = destination_claim(settings->device_file, rule, error)))
        return ERROR_INPUT;
    /* Only now, since the claims have made the files that a new database may be the same as. */
    if (!check_is_not_database("--html", settings->output.html, settings->database, error) ||
        !check_is_not_database("--save-device", settings->device_file, settings->database, error))
        return ERROR_INPUT;
    if (settings->dry_run)
        return print_dry_run(settings, list, error);
    if (settings->has_start_time)
        output_note(&settings->output, "The load begins at %s.",
                    results_run_text(list->context->provenance, "start_at"));
    Recording recording = {0};
    ProgressBar bar = progress_bar_new(&settings->output);
    g_autoptr(GError) cause = NULL;
    gboolean ran = runner_run(list, progress_bar_draw, &bar, &recording, &cause);
    progress_bar_erase(&bar);
    int status = recording.run ? print_recording(settings, list->context, &recording, page, device, ran ? error : NULL)
                               : ERROR_FAULT;
    if (!ran && recording.run)
        g_set_error(error, PQTOLL_ERROR, cause->code, "%s%s The finished samples are in %s%s.", cause->message,
                    g_str_has_suffix(cause->message, ".") ? "" : ".", settings->database,
                    settings->has_start_time ? "" : "; add --continue to go on");
    else if (!ran)
        g_propagate_error(error, g_steal_pointer(&cause));
    g_clear_pointer(&recording.database, database_close);
    return status;
}
