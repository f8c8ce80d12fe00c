#include "commands/measure/command.h"

#include "base/clock.h"
#include "base/files.h"
#include "base/units.h"
#include "commands/progress.h"
#include "output/cell_table.h"
#include "output/page.h"
#include "speed/speed.h"

/* The files that are written when the run has ended. Either may be NULL. */
typedef struct {
    Destination *page;
    Destination *device;
} Outputs;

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
    g_autoptr(GArray) no_samples = g_array_new(FALSE, FALSE, sizeof(Sample));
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

static int print_recording(const MeasureSettings *settings, const RunContext *context, const Recording *recording,
                           Outputs outputs, GError **error)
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
    if ((outputs.device && error && !speed_save_device(context->catalog, results, outputs.device, error)) ||
        !output_page(&settings->output, outputs.page, document, error))
        return ERROR_FAULT;
    if (unprinted)
        g_propagate_error(error, g_steal_pointer(&unprinted));
    return status;
}

static const char *explain_what_is_kept(const MeasureSettings *settings, const Recording *recording,
                                        const GError *cause)
{
    if (!recording->run)
        return "";
    return intern_printf("%s The finished samples are in %s%s.", g_str_has_suffix(cause->message, ".") ? "" : ".",
                         recording->database->path, settings->has_start_time ? "" : "; add --continue to go on");
}

/* Measurements cannot be made again from a database, so no device file counts as derived. */
static gboolean claim_device(const MeasureSettings *settings, Destination **device, GError **error)
{
    const char *path = settings->device_file;
    DestinationRule rule = {"--save-device", .force = settings->output.force};
    *device = path ? destination_claim(path, rule, error) : NULL;
    return !path || *device;
}

/* Once the outputs are claimed, since a new database is then the same file as one that has its name. */
static gboolean check_database_is_apart(const MeasureSettings *settings, GError **error)
{
    static const char *const names[] = {"html", "save-device"};
    const char *paths[] = {settings->output.html, settings->device_file};
    for (gsize i = 0; i < G_N_ELEMENTS(names); i++)
        if (paths[i] && files_are_same(paths[i], settings->database))
            return error_input(error, "--%s would replace the database %s. Name another file.", names[i], paths[i]);
    return TRUE;
}

int command_measure(JobList *list, const MeasureSettings *settings, GError **error)
{
    g_autoptr(Destination) page = NULL, device = NULL;
    if (!output_claim_page(&settings->output, &page, error) || (page && !page_check_size(list->jobs->len, error)) ||
        !claim_device(settings, &device, error) || !check_database_is_apart(settings, error))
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
    int status = recording.run
                     ? print_recording(settings, list->context, &recording, (Outputs){page, device}, ran ? error : NULL)
                     : ERROR_FAULT;
    if (!ran)
        g_set_error(error, PQTOLL_ERROR, cause->code, "%s%s", cause->message,
                    explain_what_is_kept(settings, &recording, cause));
    g_clear_pointer(&recording.database, database_close);
    return status;
}
