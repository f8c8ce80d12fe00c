#include "protocols/eap/radio/table.h"

#include <math.h>

#include "base/clock.h"
#include "output/text.h"
#include "protocols/eap/scenarios.h"
#include "record/results.h"

const char *radio_table_band(const Summary *summary)
{
    double mhz = summary->measures[MEASURE_FREQUENCY_MHZ].median;
    if (isnan(mhz))
        return NULL;
    return mhz < 1000 ? "900 MHz" : mhz < 2500 ? "2.4 GHz" : mhz < 5925 ? "5 GHz" : mhz < 7200 ? "6 GHz" : "60 GHz";
}

static const char *median(const Summary *summary, Measure measure)
{
    gboolean is_time = g_str_has_suffix(measure_name(summary->cell.type, measure), "_ns");
    return text_figure(summary->measures[measure].median / (is_time ? NS_PER_MS : 1), is_time);
}

void radio_table_print(const GPtrArray *summaries, GString *out)
{
    const char *varying = results_varying_axes(summaries);
    g_autofree char *shared =
        cell_labels_except(&((const Summary *)summaries->pdata[0])->cell, AXIS_CONDITION, varying);
    text_wrap(out, "", 0, intern_printf("Basis: measured, on a real radio. %s.", shared));
    text_wrap(out, "", 0,
              "Medians, times in ms. \"join\" is from the start of association to the end of the 4-way handshake.");
    g_string_append_c(out, '\n');
    g_autoptr(Grid) grid = grid_new("llrrrrrrrr");
    grid_add(grid, "cell", "server's key", "done", "trips", "assoc", "EAP", "4-way", "join", "band", "dBm", NULL);
    for (guint i = 0; i < summaries->len; i++) {
        const Summary *summary = summaries->pdata[i];
        g_autofree char *name = cell_labels(&summary->cell, AXIS_CONDITION, varying);
        const char *cell = intern_printf("%s%s%s", summary->cell.kem, *name ? ", " : "", name);
        const char *done = intern_printf("%u/%u", summary->completed, summary->attempts),
                   *band = radio_table_band(summary);
        if (summary->completed == 0)
            grid_add(grid, cell, "-", done, summary->failure.id ? failure_label(&summary->failure) : "not run", NULL);
        else
            grid_add(grid, cell, summary->negotiated.sig ? summary->negotiated.sig : "-", done,
                     median(summary, MEASURE_ROUND_TRIPS), median(summary, MEASURE_ASSOCIATION_NS),
                     median(summary, MEASURE_TOTAL_NS), median(summary, MEASURE_FOUR_WAY_NS),
                     median(summary, MEASURE_JOIN_NS), band ? band : "-", median(summary, MEASURE_SIGNAL_DBM), NULL);
    }
    grid_print(grid, out);
}
