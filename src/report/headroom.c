#include "report/headroom.h"

#include "base/clock.h"
#include "base/units.h"
#include "report/text.h"

static gint64 integer(const json_t *object, const char *field)
{
    return json_integer_value(json_object_get(object, field));
}

static const char *text(const json_t *object, const char *field)
{
    return json_string_value(json_object_get(object, field));
}

static void print_certificates(const json_t *certificates, GString *out)
{
    g_autoptr(Grid) grid = grid_new("llrl");
    grid_add(grid, "certificate", "key", "bytes", "subject", NULL);
    for (gsize i = 0; i < json_array_size(certificates); i++) {
        const json_t *row = json_array_get(certificates, i);
        grid_add(grid, intern_printf("%s %s", text(row, "side"), text(row, "role")), text(row, "key"),
                 units_grouped(integer(row, "bytes")), text(row, "subject"), NULL);
    }
    grid_print(grid, out);
}

/* The least that two limits leave; the second may be NULL. */
static const char *room(const Summary *summary, const char *limit, const char *other_limit)
{
    const json_t *rooms = json_object_get(summary->details, "headroom");
    gint64 least = G_MAXINT64;
    for (gsize i = 0; i < json_array_size(rooms); i++) {
        const json_t *row = json_array_get(rooms, i);
        if (g_str_equal(text(row, "limit"), limit) || g_strcmp0(text(row, "limit"), other_limit) == 0)
            least = MIN(least, integer(row, "headroom"));
    }
    return least == G_MAXINT64 ? "-" : intern_printf("%s%s", least >= 0 ? "+" : "", units_grouped(least));
}

static void add_cell(Grid *grid, const Summary *summary)
{
    const json_t *needs = json_object_get(summary->details, "needs");
    grid_add(grid, summary->cell.server, summary->cell.supplicant,
             summary->completed == 0                   ? "FAILS"
             : summary->completed == summary->attempts ? "ok"
                                                       : intern_printf("%u/%u", summary->completed, summary->attempts),
             text_figure(summary->measures[MEASURE_TOTAL_NS].median / NS_PER_MS, 1),
             units_grouped(integer(needs, "round_trips")),
             room(summary, "server_round_trips", "supplicant_round_trips"),
             units_grouped(integer(needs, "server_flight_bytes")), room(summary, "server_sends", "supplicant_takes"),
             units_grouped(integer(needs, "client_flight_bytes")), room(summary, "server_takes", NULL), NULL);
}

static char *name_conditions(const Cell *cell, guint64 axes)
{
    Cell without_programs = *cell;
    without_programs.server = without_programs.supplicant = without_programs.limits = NULL;
    g_autofree char *suite = cell_suite(cell),
                    *conditions = cell_labels(&without_programs, AXIS_SOFTWARE | AXIS_NETWORK, axes);
    return g_strdup_printf("== %s, %s", suite, conditions);
}

void headroom_print(const Results *results, const json_t *certificates, GString *out)
{
    if (json_array_size(certificates) > 0)
        print_certificates(certificates, out);
    text_wrap(g_string_append_c(out, '\n'), "", 0,
              "Basis: modelled. The median time in ms, then the round trips and each side's largest flight in bytes, "
              "each with the "
              "room that its nearest limit leaves. --json has every limit.");
    g_autoptr(GPtrArray) headings = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < results->summaries->len; i++)
        g_ptr_array_add(headings, name_conditions(&((const Summary *)results->summaries->pdata[i])->cell, G_MAXUINT64));
    g_autoptr(GHashTable) printed = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(Grid) grid = grid_new("lllrrrrrrr");
    for (guint i = 0; i < headings->len; i++) {
        if (!g_hash_table_add(printed, headings->pdata[i]))
            continue;
        grid_add(grid, "", NULL);
        grid_add(grid, headings->pdata[i], NULL);
        grid_add(grid, "server", "supplicant", "", "ms", "trips", "room", "server", "room", "client", "room", NULL);
        for (guint j = i; j < headings->len; j++)
            if (g_str_equal(headings->pdata[i], headings->pdata[j]))
                add_cell(grid, results->summaries->pdata[j]);
    }
    grid_print(grid, out);
}
