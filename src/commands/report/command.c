#include "base/names.h"
#include "commands/output.h"
#include "commands/report/changes.h"
#include "commands/report/samples.h"
#include "protocols/protocols.h"
#include "store/collection.h"
#include "store/generators.h"
#include "study/overlay.h"

static gboolean check_forms(const Options *options, GError **error)
{
    gboolean samples = options_switch(options, "samples"), against = options_path(options, "against") != NULL;
    const char *page = options_path(options, "html");
    if (samples && options_switch(options, "json"))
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
static int print_changes(const Options *options, GPtrArray *databases, Results *results, GError **error)
{
    const char *old = options_path(options, "against");
    guint new_cells = results->summaries->len;
    Value percent;
    if (!options_value(options, NULL, "tolerance", &percent, error) ||
        !collection_read((const char *const[]){old, NULL}, protocols_cell_types(), databases, results, error) ||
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
    return output_results(options, outcome, (Extra){fields, "changes", text->str}, error);
}

int command_report(Options *options, GError **error)
{
    g_autoptr(Destination) page = NULL;
    if (!options_check(options, NULL, error) || !check_forms(options, error) ||
        !output_claim_page(options, &page, error))
        return ERROR_INPUT;
    const char *fallback[] = {option_find("wifi", "db")->fallback, NULL};
    g_autoptr(GPtrArray) databases = g_ptr_array_new_with_free_func((GDestroyNotify)database_close);
    g_autoptr(Results) results = results_new();
    const char *const *paths = *options->arguments ? (const char *const *)options->arguments : fallback;
    if (!collection_read(paths, protocols_cell_types(), databases, results, error) ||
        !overlay_energy(options, results, error) ||
        (!options_switch(options, "samples") && !generators_merge(results, 0, error)))
        return ERROR_INPUT;
    if (json_array_size(results->runs) == 0) {
        (void)error_input(error, "%s holds no results. A measuring command, such as \"pqtoll wifi\", adds them.",
                          *paths);
        return ERROR_INPUT;
    }
    if (options_path(options, "against"))
        return print_changes(options, databases, results, error);
    results_finish(results);
    gboolean page_alone = page && !options_switch(options, "json") && !options_switch(options, "csv");
    if (page_alone || options_switch(options, "samples"))
        output_doubts(options, results);
    if (!output_page(options, page, results, error))
        return ERROR_FAULT;
    if (options_switch(options, "samples"))
        return samples_print(results, output_write, error) ? output_status(options, results) : ERROR_FAULT;
    return page_alone ? output_status(options, results) : output_results(options, results, (Extra){0}, error);
}
