#include "commands/check/headroom.h"
#include "commands/probe/probe.h"
#include "commands/probe/probe_table.h"
#include "commands/progress.h"

int command_probe(RunContext *context, const ProbeSettings *settings, GError **error)
{
    g_autoptr(Results) results = results_new();
    ProgressBar bar = progress_bar_new(&settings->output);
    g_autoptr(json_t) fields = probe_run(context, settings, results, progress_bar_draw, &bar, error);
    progress_bar_erase(&bar);
    if (!fields)
        return ERROR_FAULT;
    results_finish(results);
    g_autoptr(GString) text = g_string_new(NULL);
    probe_table_print(fields, text);
    if (results->summaries->len > 0)
        headroom_print(results, json_object_get(fields, "certificates"), TRUE, g_string_append_c(text, '\n'));
    return output_results(&settings->output, results, (Extra){fields, "answers", text->str}, error);
}
