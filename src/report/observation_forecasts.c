#include "report/observation_forecasts.h"

#include <math.h>

#include "base/clock.h"
#include "report/text.h"

static double captured_figure(const Summary *summary, const char *name)
{
    const json_t *figure = json_object_get(json_object_get(summary->details, "captured"), name);
    return json_is_number(figure) ? json_number_value(figure) : NAN;
}

static void add_forecast(Grid *grid, const Summary *summary)
{
    g_autofree char *suite = cell_suite(&summary->cell);
    if (summary->failure.id) {
        grid_add(grid, suite, "modelled", intern_printf("FAILS: %s", summary->failure.id), NULL);
        return;
    }
    double total_ns = summary->measures[MEASURE_TOTAL_NS].median;
    grid_add(grid, suite, "modelled", text_figure(summary->measures[MEASURE_ROUND_TRIPS].median, 0),
             text_figure(summary->measures[MEASURE_SERVER_FLIGHT_BYTES].median, 0), text_ms(total_ns), NULL);
}

void observation_forecasts_print(const Results *results, GString *out)
{
    if (results->summaries->len == 0)
        return;
    const Summary *first = results->summaries->pdata[0];
    g_autofree char *assumed = cell_labels(&first->cell, AXIS_CONDITION, G_MAXUINT64);
    text_wrap(out, "", 0, intern_printf("What if, on the captured network? Assumed: %s.", assumed));
    g_string_append_c(out, '\n');
    g_autoptr(Grid) grid = grid_new("llrrr");
    grid_add(grid, "full handshake", "basis", "trips", "server's flight", "median ms", NULL);
    if (!isnan(captured_figure(first, "round_trips")))
        grid_add(grid, "as captured", "measured", text_figure(captured_figure(first, "round_trips"), 0),
                 text_figure(captured_figure(first, "server_flight_bytes"), 0),
                 text_ms(captured_figure(first, "ms") * NS_PER_MS), NULL);
    for (guint i = 0; i < results->summaries->len; i++)
        add_forecast(grid, results->summaries->pdata[i]);
    grid_print(grid, out);
    text_wrap(out, "", 0, "Modelled times leave out slow clients and directory look-ups; captured ones include them.");
}
