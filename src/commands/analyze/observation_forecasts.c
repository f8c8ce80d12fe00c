#include "commands/analyze/observation_forecasts.h"

#include <math.h>

#include "base/clock.h"
#include "output/text.h"

static double captured_figure(const Summary *summary, const char *name)
{
    const json_t *figure = json_object_get(json_object_get(summary->details, "captured"), name);
    return json_is_number(figure) ? json_number_value(figure) : NAN;
}

/* As "2+1", the server's certificates and the client's. */
static const char *count_certificates(const Summary *summary)
{
    json_int_t server = 0, client = 0;
    json_unpack(summary->details, "{s{s{sI} s?{sI}}}", "chains", "server", "certificates", &server, "client",
                "certificates", &client);
    return client ? intern_printf("%d+%d", (int)server, (int)client) : intern_printf("%d", (int)server);
}

static void add_forecast(Grid *grid, const Summary *summary)
{
    g_autofree char *suite = cell_suite(&summary->cell);
    const char *label =
        json_array_size(json_object_get(summary->details, "conditions")) > 0 ? intern_printf("%s *", suite) : suite;
    if (summary->failure.id) {
        grid_add(grid, label, "modelled", count_certificates(summary), failure_label(&summary->failure), NULL);
        return;
    }
    if (json_array_size(json_object_get(summary->details, "unknown")) > 0) {
        grid_add(grid, label, "modelled", count_certificates(summary), "UNKNOWN: the sizes fit; see below", NULL);
        return;
    }
    double total_ns = summary->measures[MEASURE_TOTAL_NS].median;
    grid_add(grid, label, "modelled", count_certificates(summary),
             text_figure(summary->measures[MEASURE_ROUND_TRIPS].median, 0),
             text_figure(summary->measures[MEASURE_SERVER_FLIGHT_BYTES].median, 0), text_ms(total_ns), NULL);
}

static void print_conditions(const Summary *summary, GString *out)
{
    g_autofree char *suite = cell_suite(&summary->cell);
    const json_t *conditions = json_object_get(summary->details, "conditions");
    for (gsize i = 0; i < json_array_size(conditions); i++)
        text_wrap(out, "* ", 2,
                  intern_printf("%s: %s", suite,
                                json_string_value(json_object_get(json_array_get(conditions, i), "message"))));
}

void observation_forecasts_print(const Results *results, GString *out)
{
    if (results->summaries->len == 0)
        return;
    const Summary *first = results->summaries->pdata[0];
    Cell shared = first->cell;
    shared.intermediates = NAN;
    shared.send_root = shared.send_root > 0 ? shared.send_root : NAN;
    g_autofree char *assumed = cell_labels_except(&shared, AXIS_CONDITION, "");
    text_wrap(out, "", 0, intern_printf("What if, on the captured network? Assumed: %s.", assumed));
    g_string_append_c(out, '\n');
    g_autoptr(Grid) grid = grid_new("llrrrr");
    grid_add(grid, "full handshake", "basis", "chain", "trips", "server's flight", "median ms", NULL);
    if (!isnan(captured_figure(first, "round_trips")))
        grid_add(grid, "as captured", "measured", "", text_figure(captured_figure(first, "round_trips"), 0),
                 text_figure(captured_figure(first, "server_flight_bytes"), 0),
                 text_ms(captured_figure(first, "ms") * NS_PER_MS), NULL);
    for (guint i = 0; i < results->summaries->len; i++)
        add_forecast(grid, results->summaries->pdata[i]);
    grid_print(grid, out);
    for (guint i = 0; i < results->summaries->len; i++)
        print_conditions(results->summaries->pdata[i], out);
    text_wrap(out, "", 0,
              "A chain is the server's number of certificates, plus the client's. Modelled times leave out slow "
              "clients and directory look-ups; captured ones include them.");
}
