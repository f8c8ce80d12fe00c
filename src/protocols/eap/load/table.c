#include "protocols/eap/load/table.h"

#include <math.h>

#include "base/clock.h"
#include "base/names.h"
#include "output/text.h"
#include "protocols/eap/scenarios.h"
#include "record/results.h"

static const char *name_offer(const Summary *summary)
{
    const Cell *cell = &summary->cell;
    const json_t *found = json_object_get(json_object_get(summary->details, "capacity"), "per_second");
    if (!isnan(cell->own[AXIS_P99].number))
        return json_is_number(found) ? intern_printf("max %s/s", text_figure(json_number_value(found), 1)) : "max none";
    return isnan(cell->arrivals) ? intern_printf("%.0f at once", cell->clients) : intern_printf("%g/s", cell->arrivals);
}

static void add_row(Grid *grid, const Summary *summary)
{
    const Distribution *measures = summary->measures, *total = &measures[MEASURE_TOTAL_NS];
    const char *done = intern_printf("%u/%u", summary->completed, summary->attempts);
    const json_t *account =
        json_object_get(summary->details, isnan(summary->cell.own[AXIS_P99].number) ? "load" : "capacity");
    const char *bottleneck = json_string_value(json_object_get(account, "bottleneck"));
    if (summary->completed == 0)
        grid_add(grid, summary_suite(summary), name_offer(summary), done,
                 summary->failure.id ? failure_label(&summary->failure) : "not run", NULL);
    else
        grid_add(grid, summary_suite(summary), name_offer(summary), done, text_figure(summary_per_second(summary), 1),
                 text_ms(total->median), text_ms(total->p95), text_ms(total->p99), text_ms(total->most),
                 text_figure(summary->sums[MEASURE_RETRANSMISSIONS], 0),
                 text_figure(measures[MEASURE_SERVER_CPU_NS].mean / NS_PER_MS, 2),
                 summary_is_disturbed(summary) ? "disturbed"
                 : bottleneck                  ? bottleneck
                                               : "-",
                 NULL);
}

void load_table_print(const GPtrArray *summaries, GString *out)
{
    const char *varying = results_varying_axes(summaries);
    g_autofree char *shared = cell_labels_except(&((const Summary *)summaries->pdata[0])->cell, AXIS_CONDITION,
                                                 intern_printf("%s clients arrivals session", varying));
    text_wrap(out, "", 0, intern_printf("Basis: measured. %s.", shared));
    text_wrap(
        out, "", 0,
        "Authentications served a second; their times in ms, from when each "
        "was due; RADIUS retransmissions; the server's CPU ms for each. An offer of \"max\" is the capacity found.");
    g_autoptr(Grid) grid = grid_new("lrrrrrrrrrl");
    const char *last = NULL;
    for (guint i = 0; i < summaries->len; i++) {
        const Summary *summary = summaries->pdata[i];
        Cell others = summary->cell; /* without the axes that have columns of their own */
        others.clients = others.arrivals = NAN;
        others.session = NULL;
        g_autofree char *conditions = cell_labels(&others, AXIS_CONDITION, varying);
        if (g_intern_string(conditions) != last) {
            grid_add(grid, "", NULL);
            if (*conditions)
                grid_add(grid, intern_printf("== %s", conditions), NULL);
            grid_add(grid, "signature/key exchange", "offered", "done", "/s", "median", "p95", "p99", "max", "retr",
                     "CPU", "bottleneck", NULL);
        }
        last = g_intern_string(conditions);
        add_row(grid, summary);
    }
    grid_print(grid, out);
}
