#include "base/names.h"
#include "cli/output.h"
#include "commands/report/changes.h"
#include "commands/report/samples.h"
#include "store/collection.h"
#include "store/generators.h"
#include "study/overlay.h"

static gboolean check_forms(const Request *request, GError **error)
{
    gboolean samples = request_switch(request, "samples"), against = request_path(request, "against") != NULL;
    const char *page = request_path(request, "html");
    if (samples && request_switch(request, "json"))
        return error_input(error, "--samples prints CSV. Leave out --json.");
    if (against && (samples || page))
        return error_input(error, "--against prints text, JSON or CSV. Leave out --%s.", page ? "html" : "samples");
    return TRUE;
}

static gboolean have_a_pair(const GArray *changes)
{
    for (guint i = 0; i < changes->len; i++)
        if (g_array_index(changes, Change, i).quantity != QUANTITY_NONE)
            return TRUE;
    return FALSE;
}

/* Of the findings only gaps, disturbance and a late relay bear on a comparison, so --strict asks whether something got
 * worse or is not there. */
static int print_changes(const Request *request, GPtrArray *databases, Results *results, GError **error)
{
    const char *old = request_path(request, "against");
    guint new_cells = results->summaries->len;
    Value percent;
    if (!request_value(request, NULL, "tolerance", &percent, error) ||
        !collection_read((const char *const[]){old, NULL}, databases, results, error) ||
        !generators_merge(results, new_cells, error))
        return ERROR_INPUT;
    results_finish(results);
    g_autoptr(GArray) changes = changes_find(results, new_cells, percent.number / 100, error);
    if (!changes ||
        (!have_a_pair(changes) &&
         !error_input(error,
                      "no cell of %s has the axes, engine and basis of a new one. Run the same study on both sides.",
                      old)))
        return ERROR_INPUT;
    g_autoptr(Results) outcome = results_new();
    json_array_extend(outcome->runs, results->runs);
    for (guint i = 0; i < results->findings->len; i++)
        if (names_list_has("disturbed relay-late " RESULTS_GAPS, g_array_index(results->findings, Finding, i).id))
            findings_add(outcome->findings, g_array_index(results->findings, Finding, i));
    changes_note(changes, outcome->findings);
    g_autoptr(GString) text = g_string_new(NULL);
    changes_print(results, changes, percent.number / 100, text);
    g_autoptr(json_t) fields =
        json_pack("{so so}", "tolerance_percent", json_figure(percent.number), "changes", changes_to_json(changes));
    return output_results(request, outcome, (Extra){fields, "changes", text->str}, error);
}

int command_report(Request *request, GError **error)
{
    g_autoptr(Destination) page = NULL;
    if (!request_check(request, NULL, error) || !check_forms(request, error) ||
        !output_claim_page(request, &page, error))
        return ERROR_INPUT;
    const char *fallback[] = {options_find("wifi", "db")->fallback, NULL};
    g_autoptr(GPtrArray) databases = g_ptr_array_new_with_free_func((GDestroyNotify)database_close);
    g_autoptr(Results) results = results_new();
    const char *const *paths = *request->arguments ? (const char *const *)request->arguments : fallback;
    if (!collection_read(paths, databases, results, error) || !overlay_energy(request, results, error) ||
        (!request_switch(request, "samples") && !generators_merge(results, 0, error)))
        return ERROR_INPUT;
    if (json_array_size(results->runs) == 0) {
        (void)error_input(error, "%s holds no results. A measuring command, such as \"pqtoll wifi\", adds them.",
                          *paths);
        return ERROR_INPUT;
    }
    if (request_path(request, "against"))
        return print_changes(request, databases, results, error);
    results_finish(results);
    gboolean page_alone = page && !request_switch(request, "json") && !request_switch(request, "csv");
    if (page_alone || request_switch(request, "samples"))
        output_doubts(request, results);
    if (!output_page(request, page, results, error))
        return ERROR_FAULT;
    if (request_switch(request, "samples"))
        return samples_print(results, output_write, error) ? output_status(request, results) : ERROR_FAULT;
    return page_alone ? output_status(request, results) : output_results(request, results, (Extra){0}, error);
}
