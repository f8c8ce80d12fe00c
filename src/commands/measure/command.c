/* wifi, tls, speed, load and run: one experiment from the flags, or many from a study. */
#include "base/clock.h"
#include "base/files.h"
#include "base/units.h"
#include "commands/output.h"
#include "commands/progress.h"
#include "output/page.h"
#include "speed/speed.h"
#include "study/dry_run_table.h"
#include "study/study.h"

/* The files that are written when the run has ended. Either may be NULL. */
typedef struct {
    Destination *page;
    Destination *device;
} Outputs;

static int print_plan(const Options *options, JobList *list, GError **error)
{
    g_autoptr(Results) results = results_new();
    g_autoptr(GArray) no_samples = g_array_new(FALSE, FALSE, sizeof(Sample));
    double expected_s = 0;
    gint64 attempts = 0;
    for (guint i = 0; i < list->jobs->len; i++) {
        const Job *job = &g_array_index(list->jobs, Job, i);
        Summary *summary = summary_new(&job->cell, no_samples);
        summary->planned = job->runs;
        g_ptr_array_add(results->summaries, summary);
        if (job->start_unix_ns)
            expected_s = (double)(job->start_unix_ns - clock_read_ns(CLOCK_REALTIME)) / NS_PER_S;
        expected_s += job->engine->estimate_s(list->context, job);
        attempts += job->runs;
    }
    findings_add_all(results->findings, list->context->findings);

    g_autoptr(GString) text = g_string_new(NULL);
    dry_run_table_print(results, text);
    g_string_append_printf(text, "%s cells, %s attempts, roughly %s (modelled).\n", units_grouped(list->jobs->len),
                           units_grouped(attempts), progress_format_time(expected_s));
    g_autoptr(json_t) fields = json_pack("{so}", "expected_s", json_figure((double)(gint64)(expected_s + 1)));
    return output_results(options, results, (Extra){fields, .text = text->str}, error);
}

static int print_recording(const Options *options, const RunContext *context, const Recording *recording,
                           Outputs outputs, GError **error)
{
    g_autoptr(Results) results = results_new();
    if (!store_read_results(recording->database, recording->run, results, error))
        return ERROR_FAULT;
    results_finish(results);
    /* The files are written even where nobody reads the output any more. */
    g_autoptr(GError) unprinted = NULL;
    int status = output_results(options, results, (Extra){0}, &unprinted);
    /* There is no `error` after a run that failed, whose times are not saved. */
    if ((outputs.device && error && !speed_save_device(context->catalog, results, outputs.device, error)) ||
        !output_page(options, outputs.page, results, error))
        return ERROR_FAULT;
    if (unprinted)
        g_propagate_error(error, g_steal_pointer(&unprinted));
    return status;
}

static const char *explain_what_is_kept(const Options *options, const Recording *recording, const GError *cause)
{
    if (!recording->run)
        return "";
    return intern_printf("%s The finished samples are in %s%s.", g_str_has_suffix(cause->message, ".") ? "" : ".",
                         recording->database->path,
                         options_path(options, "start-at") ? "" : "; add --continue to go on");
}

/* Measurements cannot be made again from a database, so no device file counts as derived. */
static gboolean claim_device(const Options *options, Destination **device, GError **error)
{
    const char *path = options_path(options, "save-device");
    DestinationRule rule = {"--save-device", .force = options_switch(options, "force")};
    *device = path ? destination_claim(path, rule, error) : NULL;
    return !path || *device;
}

/* Once the outputs are claimed, since a new database is then the same file as one that has its name. */
static gboolean check_database_is_apart(const Options *options, GError **error)
{
    static const char *const names[] = {"html", "save-device"};
    for (gsize i = 0; i < G_N_ELEMENTS(names); i++) {
        const char *path = options_path(options, names[i]);
        if (path && files_are_same(path, options_path(options, "db")))
            return error_input(error, "--%s would replace the database %s. Name another file.", names[i], path);
    }
    return TRUE;
}

static int carry_out(const Options *options, const GPtrArray *experiments, GError **error)
{
    g_autoptr(JobList) list = job_list_new(options, experiments, error);
    g_autoptr(Destination) page = NULL, device = NULL;
    if (!list || !output_claim_page(options, &page, error) || (page && !page_check_size(list->jobs->len, error)) ||
        !claim_device(options, &device, error) || !check_database_is_apart(options, error))
        return ERROR_INPUT;
    if (options_switch(options, "dry-run"))
        return print_plan(options, list, error);
    if (options_path(options, "start-at"))
        output_note(options, "The load begins at %s.", results_run_text(list->context->provenance, "start_at"));
    Recording recording = {0};
    ProgressBar bar = progress_bar_new(options);
    g_autoptr(GError) cause = NULL;
    gboolean ran = runner_run(list, options, progress_bar_draw, &bar, &recording, &cause);
    progress_bar_erase(&bar);
    int status = recording.run
                     ? print_recording(options, list->context, &recording, (Outputs){page, device}, ran ? error : NULL)
                     : ERROR_FAULT;
    if (!ran)
        g_set_error(error, PQTOLL_ERROR, cause->code, "%s%s", cause->message,
                    explain_what_is_kept(options, &recording, cause));
    g_clear_pointer(&recording.database, database_close);
    return status;
}

int command_measure(Options *options, GError **error)
{
    g_autoptr(GPtrArray) experiments = g_ptr_array_new();
    g_ptr_array_add(experiments, options);
    return carry_out(options, experiments, error);
}

int command_run(Options *options, GError **error)
{
    g_autoptr(GPtrArray) experiments = study_read(options->arguments[0], options, error);
    return experiments ? carry_out(options, experiments, error) : ERROR_INPUT;
}
