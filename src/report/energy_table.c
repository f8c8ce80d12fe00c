#include "report/energy_table.h"

#include <math.h>

#include "report/text.h"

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

void energy_table_print(const GPtrArray *summaries, GString *out)
{
    guint64 varying = results_varying_axes(summaries);
    g_autoptr(Grid) grid = NULL;
    for (guint i = 0; i < summaries->len; i++) {
        const Summary *summary = summaries->pdata[i];
        const Energy *energy = &summary->energy;
        if (!energy->meter)
            continue;
        if (!grid) {
            print_heading(energy, out);
            grid = grid_new("lrrrrr");
            grid_add(grid, "cell", "per completed", "above idle", "per attempt", "above idle", "watts", NULL);
        }
        g_autofree char *suite = cell_suite(&summary->cell);
        g_autofree char *conditions = cell_labels(&summary->cell, AXIS_CONDITION, varying);
        grid_add(grid, intern_printf("%s%s%s", suite, *conditions ? ", " : "", conditions),
                 in_mj(energy->per_completed_j), in_mj(energy->above_idle_j), in_mj(energy->per_attempt_j),
                 in_mj(energy->above_idle_per_attempt_j), intern_printf("%.3g", energy->watts), NULL);
    }
    if (grid)
        grid_print(grid, out);
    print_heat(summaries, out);
}
