#include "output/energy_table.h"

#include <math.h>

#include "output/text.h"

static const char *in_mj(double joules)
{
    return text_figure(joules * 1e3, 4);
}

static void print_heading(const Energy *energy, GString *out)
{
    const char *source = isnan(energy->rate_hz) ? ""
                                                : intern_printf(", by %s at %s readings a second", energy->meter,
                                                                text_figure(energy->rate_hz, 1));
    const char *idle = isnan(energy->idle_watts) ? "" : intern_printf(" Idle: %.3g W.", energy->idle_watts);
    g_string_append_c(out, '\n');
    text_wrap(out, "", 0,
              intern_printf("Energy in mJ, %s%s. It covers %s.%s", energy->basis, source, energy->covers, idle));
    g_string_append_c(out, '\n');
}

static void print_heat(const GPtrArray *summaries, GString *out)
{
    g_autoptr(GArray) worst = g_array_new(FALSE, FALSE, sizeof(Window));
    for (guint i = 0; i < summaries->len; i++) {
        Window heat = energy_worst_heat(((const Summary *)summaries->pdata[i])->windows);
        g_array_append_val(worst, heat);
    }
    Window heat = energy_worst_heat(worst);
    if (!isnan(heat.celsius))
        g_string_append_printf(out, "\nThe processor reached %.0f °C%s.\n", heat.celsius,
                               heat.throttled == UNMEASURED ? ""
                               : heat.throttled             ? ", and was throttled"
                                                            : ", and was not throttled");
}

static void add_row(Grid *grid, const Summary *summary, gboolean has_idle)
{
    const Energy *energy = &summary->energy;
    const char *watts = intern_printf("%.3g", energy->watts);
    if (has_idle)
        grid_add(grid, summary_suite(summary), in_mj(energy->per_completed_j), in_mj(energy->above_idle_j),
                 in_mj(energy->per_attempt_j), in_mj(energy->above_idle_per_attempt_j), watts, NULL);
    else
        grid_add(grid, summary_suite(summary), in_mj(energy->per_completed_j), in_mj(energy->per_attempt_j), watts,
                 NULL);
}

static void print_metered(const GPtrArray *metered, const char *varying, GString *out)
{
    const Energy *first = &((const Summary *)metered->pdata[0])->energy;
    gboolean has_idle = !isnan(first->idle_watts);
    print_heading(first, out);
    g_autoptr(Groups) groups = results_by_conditions(metered);
    g_autoptr(Grid) grid = grid_new(has_idle ? "lrrrrr" : "lrrr");
    if (has_idle)
        grid_add(grid, "cell", "per completed", "above idle", "per attempt", "above idle", "watts", NULL);
    else
        grid_add(grid, "cell", "per completed", "per attempt", "watts", NULL);
    for (guint i = 0; i < groups->all->len; i++) {
        const GPtrArray *group = groups->all->pdata[i];
        g_autofree char *conditions = cell_labels(&((const Summary *)group->pdata[0])->cell, AXIS_CONDITION, varying);
        if (*conditions)
            grid_add(grid, intern_printf("== %s", conditions), NULL);
        for (guint j = 0; j < group->len; j++)
            add_row(grid, group->pdata[j], has_idle);
    }
    grid_print(grid, out);
}

void energy_table_print(const GPtrArray *summaries, GString *out)
{
    g_autoptr(GPtrArray) metered = g_ptr_array_new();
    for (guint i = 0; i < summaries->len; i++)
        if (((const Summary *)summaries->pdata[i])->energy.meter)
            g_ptr_array_add(metered, summaries->pdata[i]);
    if (metered->len > 0)
        print_metered(metered, results_varying_axes(summaries), out);
    print_heat(summaries, out);
}
