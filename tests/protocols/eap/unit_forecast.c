/* The model from sizes, against runs on the real daemons that others recorded. */
#include "protocols/eap/model/forecast.h"
#include "protocols/eap/scenarios.h"

enum {
    SERVER,
    METHOD,
    SIG,
    INTERMEDIATES,
    KEM,
    SERVER_FRAGMENT,
    CLIENT_FRAGMENT,
    SERVER_BYTES,
    CLIENT_BYTES,
    SUCCESS,
    ROUND_TRIPS
};

static guint number(const char *text)
{
    return (guint)g_ascii_strtoull(text, NULL, 10);
}

static void check_row(RunContext *context, char **row)
{
    enum { MESSAGE_FRAMING_BYTES = 13 };
    const char *leaf = strrchr(row[SIG], ' ') ? strrchr(row[SIG], ' ') + 1 : row[SIG];
    Cell cell = forecast_cell(leaf, catalog_choose(context->catalog, ALGORITHM_KEM, row[KEM], NULL)->name);
    cell.own[AXIS_SERVER].text = g_intern_string(row[SERVER]);
    cell.own[AXIS_METHOD].text = g_intern_string(row[METHOD]);
    g_autoptr(Forecast) forecast = forecast_new(context, &cell, NULL);
    /* A side that never got to send its chain has the other's. */
    guint sizes[SIDE_COUNT] = {number(row[SERVER_BYTES]),
                               number(row[number(row[CLIENT_BYTES]) ? CLIENT_BYTES : SERVER_BYTES])};
    for (Side side = 0; side < SIDE_COUNT; side++)
        g_array_index(forecast->chains[side], CertificateFacts, 0).bytes = sizes[side] - MESSAGE_FRAMING_BYTES;
    forecast->network.fragmenters[DIRECTION_UP].most_bytes = number(row[CLIENT_FRAGMENT]);
    forecast->network.server_fragment = number(row[SERVER_FRAGMENT]);
    network_update(&forecast->network);
    g_autoptr(Summary) summary = forecast_run(forecast, 1);
    g_autofree char *line = g_strjoinv(",", row);
    g_test_message("%s: %g", line, summary->measures[MEASURE_ROUND_TRIPS].median);
    g_assert_cmpuint(summary->completed, ==, number(row[SUCCESS]));
    g_assert_cmpfloat_with_epsilon(summary->measures[MEASURE_ROUND_TRIPS].median, number(row[ROUND_TRIPS]), 1.5);
}

static void test_recorded_round_trips(void)
{
    g_autofree char *text = NULL;
    if (!g_file_get_contents(SHARED_FOLDER "/reference/eap_round_trips.csv", &text, NULL, NULL)) {
        g_test_skip("the public reference tables are not beside this checkout");
        return;
    }
    g_autoptr(RunContext) context = run_context_new(NULL, NULL, NULL);
    g_auto(GStrv) lines = g_strsplit(g_strstrip(text), "\n", -1);
    g_assert_cmpuint(g_strv_length(lines), >, 100);
    for (char **line = lines + 1; *line; line++) {
        g_auto(GStrv) row = g_strsplit(*line, ",", -1);
        check_row(context, row);
    }
}

int main(int count, char **words)
{
    g_test_init(&count, &words, NULL);
    g_test_add_func("/forecast/recorded-round-trips", test_recorded_round_trips);
    return g_test_run();
}
