#include "study/dry_run_table.h"

#include "base/units.h"
#include "output/text.h"

static const Cell *first_cell(const GPtrArray *summaries)
{
    return &((const Summary *)summaries->pdata[0])->cell;
}

/* Takes the summaries of one engine. */
static void print_cells(const GPtrArray *summaries, GString *out)
{
    const char *varying = results_varying_axes(summaries);
    g_autofree char *shared = cell_labels_except(first_cell(summaries), AXIS_CONDITION, varying);
    text_wrap(out, "", 0, intern_printf("Engine %s%s%s.", first_cell(summaries)->engine, *shared ? ": " : "", shared));
    g_autoptr(Groups) groups = results_by_conditions(summaries);
    g_autoptr(Grid) grid = grid_new("lrl");
    grid_add(grid, "cell", "runs", "basis", NULL);
    for (guint i = 0; i < groups->all->len; i++) {
        const GPtrArray *group = groups->all->pdata[i];
        g_autofree char *conditions = cell_labels(first_cell(group), AXIS_CONDITION, varying);
        if (*conditions)
            grid_add(grid, intern_printf("== %s", conditions), NULL);
        for (guint j = 0; j < group->len; j++) {
            const Summary *summary = group->pdata[j];
            grid_add(grid, summary_suite(summary), units_grouped(summary->planned), summary->cell.basis, NULL);
        }
    }
    grid_print(grid, out);
    g_string_append_c(out, '\n');
}

void dry_run_table_print(const Results *results, GString *out)
{
    g_autoptr(Groups) engines = groups_new();
    for (guint i = 0; i < results->summaries->len; i++) {
        Summary *summary = results->summaries->pdata[i];
        groups_add(engines, g_strdup(summary->cell.engine), summary);
    }
    for (guint i = 0; i < engines->all->len; i++)
        print_cells(engines->all->pdata[i], out);
}
