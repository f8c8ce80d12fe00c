/* Energy and heat as text, under the table of the same cells. */
#include <math.h>

#include "output/cell_table.h"

static gboolean has_idle(const Summary *summary)
{
    return !isnan(summary->energy.idle_watts);
}

static const char *watts(const TableRow *row)
{
    return intern_printf("%.3g", row->summary->energy.watts);
}

static const Column columns[] = {
    {"cell", ALIGN_LEFT, .text = column_suite},
    {"per completed", FIGURE(energy.per_completed_j), .unit = UNIT_MJ, .decimals = 4},
    {"above idle", FIGURE(energy.above_idle_j), .unit = UNIT_MJ, .decimals = 4, .is_shown = has_idle},
    {"per attempt", FIGURE(energy.per_attempt_j), .unit = UNIT_MJ, .decimals = 4},
    {"above idle", FIGURE(energy.above_idle_per_attempt_j), .unit = UNIT_MJ, .decimals = 4, .is_shown = has_idle},
    {"watts", .text = watts},
    {0},
};

static const Section section = {.columns = columns, .grouping = GROUP_BY_CONDITIONS};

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
    g_autoptr(GArray) worst = array_new(Window);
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

void energy_table_add(Document *document, const GPtrArray *summaries)
{
    g_autoptr(GPtrArray) metered = g_ptr_array_new();
    for (guint i = 0; i < summaries->len; i++)
        if (((const Summary *)summaries->pdata[i])->energy.meter)
            g_ptr_array_add(metered, summaries->pdata[i]);
    if (metered->len > 0) {
        print_heading(&((const Summary *)metered->pdata[0])->energy, document_text(document));
        document_add_cells(document, &section, metered, results_varying_axes(summaries));
    }
    print_heat(summaries, document_text(document));
}
