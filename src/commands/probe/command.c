#include "commands/check/check.h"
#include "commands/probe/probe.h"
#include "commands/progress.h"

int command_probe(RunContext *context, const ProbeSettings *settings, GError **error)
{
    g_autoptr(Document) document = output_new(&settings->output);
    Results *results = document->results;
    ProgressBar bar = progress_bar_new(&settings->output);
    g_autoptr(json_t) fields = probe_run(context, settings, results, progress_bar_draw, &bar, error);
    progress_bar_erase(&bar);
    if (!fields)
        return ERROR_FAULT;
    results_finish(results);
    json_object_update(document->fields, fields);
    document->csv_key = "answers";
    probe_table_print(fields, document_text(document));
    if (results->summaries->len > 0) {
        g_string_append_c(document_text(document), '\n');
        headroom_add(document, TRUE);
    }
    return output_document(&settings->output, document, error);
}
