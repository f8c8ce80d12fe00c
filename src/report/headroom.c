#include "report/headroom.h"

#include <math.h>

#include "base/units.h"
#include "record/groups.h"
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

static const Summary *at(const GPtrArray *summaries, guint index)
{
    return summaries->pdata[index];
}

/* The least that two limits leave in any of the cells; the second may be NULL. */
static const char *least_room(const GPtrArray *summaries, const char *limit, const char *other_limit)
{
    gint64 least = G_MAXINT64;
    for (guint i = 0; i < summaries->len; i++) {
        const json_t *rooms = json_object_get(at(summaries, i)->details, "headroom");
        for (gsize j = 0; j < json_array_size(rooms); j++) {
            const json_t *row = json_array_get(rooms, j);
            if (g_str_equal(text(row, "limit"), limit) || g_strcmp0(text(row, "limit"), other_limit) == 0)
                least = MIN(least, integer(row, "headroom"));
        }
    }
    return least == G_MAXINT64 ? "-" : intern_printf("%s%s", least >= 0 ? "+" : "", units_grouped(least));
}

static const char *most_needed(const GPtrArray *summaries, const char *need)
{
    gint64 most = 0;
    for (guint i = 0; i < summaries->len; i++)
        most = MAX(most, integer(json_object_get(at(summaries, i)->details, "needs"), need));
    return units_grouped(most);
}

/* `pick` is fmin or fmax, which pass over the cells that have no time. */
static const char *pick_time(const GPtrArray *summaries, double (*pick)(double, double))
{
    double picked_ns = NAN;
    for (guint i = 0; i < summaries->len; i++)
        picked_ns = pick(picked_ns, at(summaries, i)->measures[MEASURE_TOTAL_NS].median);
    return text_ms(picked_ns);
}

static const char *name_verdict(const Summary *summary)
{
    if (summary->completed == 0)
        return "FAILS";
    return summary->completed == summary->attempts ? "ok"
                                                   : intern_printf("%u/%u", summary->completed, summary->attempts);
}

/* The worst figures of cells that share their server and their verdict. */
static void add_row(Grid *grid, const GPtrArray *cells, const char *supplicants)
{
    grid_add(grid, at(cells, 0)->cell.server, supplicants, name_verdict(at(cells, 0)), pick_time(cells, fmax),
             most_needed(cells, "round_trips"), least_room(cells, "server_round_trips", "supplicant_round_trips"),
             most_needed(cells, "server_flight_bytes"), least_room(cells, "server_sends", "supplicant_takes"),
             most_needed(cells, "client_flight_bytes"), least_room(cells, "server_takes", NULL), NULL);
}

/* The supplicants with the server's commonest verdict share its last row. */
static void add_server(Grid *grid, const GPtrArray *cells, gboolean joins_supplicants)
{
    g_autoptr(Groups) verdicts = groups_new();
    for (guint i = 0; i < cells->len; i++)
        groups_add(verdicts, g_strdup(name_verdict(at(cells, i))), cells->pdata[i]);
    GPtrArray *joined = NULL;
    for (guint i = 0; joins_supplicants && i < verdicts->all->len; i++) {
        GPtrArray *alike = verdicts->all->pdata[i];
        joined = alike->len > (joined ? joined->len : 1) ? alike : joined;
    }
    for (guint i = 0; i < cells->len; i++)
        if (!joined || !g_ptr_array_find(joined, cells->pdata[i], NULL))
            add_row(grid, &(GPtrArray){&cells->pdata[i], 1}, at(cells, i)->cell.supplicant);
    if (joined)
        add_row(grid, joined, intern_printf("%s %u", joined->len == cells->len ? "all" : "the other", joined->len));
}

static const char *sum_up(const GPtrArray *cells)
{
    guint failing = 0, shaky = 0;
    for (guint i = 0; i < cells->len; i++) {
        failing += at(cells, i)->completed == 0;
        shaky += at(cells, i)->completed > 0 && at(cells, i)->completed < at(cells, i)->attempts;
    }
    const char *least = pick_time(cells, fmin), *most = pick_time(cells, fmax);
    const char *time = least == most ? intern_printf("%s ms", most) : intern_printf("%s to %s ms", least, most);
    const char *pairs = intern_printf("%u pairs of server and supplicant", cells->len);
    if (failing == cells->len)
        return cells->len == 1 ? "FAILS." : intern_printf("FAILS with all %s.", pairs);
    if (failing > 0)
        return intern_printf("FAILS with %u of %s. The others take %s.", failing, pairs, time);
    return intern_printf("Fits%s, and takes %s%s.", cells->len == 1 ? "" : intern_printf(" all %s", pairs), time,
                         shaky ? ", but some attempts fail" : "");
}

static char *name_conditions(const Cell *cell)
{
    Cell without_programs = *cell;
    without_programs.server = without_programs.supplicant = without_programs.limits = NULL;
    g_autofree char *suite = cell_suite(cell),
                    *conditions = cell_labels(&without_programs, AXIS_SOFTWARE | AXIS_NETWORK, G_MAXUINT64);
    return g_strdup_printf("== %s, %s", suite, conditions);
}

static void add_table(Grid *grid, const GPtrArray *cells, gboolean joins_supplicants)
{
    g_autofree char *heading = name_conditions(&at(cells, 0)->cell);
    grid_add(grid, "", NULL);
    grid_add(grid, heading, NULL);
    grid_add(grid, sum_up(cells), NULL);
    grid_add(grid, "server", "supplicant", "", "ms", "trips", "room", "down", "room", "up", "room", NULL);
    g_autoptr(Groups) servers = groups_new();
    for (guint i = 0; i < cells->len; i++)
        groups_add(servers, g_strdup(at(cells, i)->cell.server), cells->pdata[i]);
    for (guint i = 0; i < servers->all->len; i++)
        add_server(grid, servers->all->pdata[i], joins_supplicants);
}

void headroom_print(const Results *results, const json_t *certificates, gboolean joins_supplicants, GString *out)
{
    if (json_array_size(certificates) > 0)
        print_certificates(certificates, out);
    text_wrap(
        g_string_append_c(out, '\n'), "", 0,
        intern_printf("Basis: modelled, on TLS 1.3. The median time; the round trips; the most bytes that the "
                      "server (down) and the client (up) send in one turn. \"room\" is what the nearest limit "
                      "leaves.%s",
                      joins_supplicants ? " A row for several supplicants has their worst; --json has each." : ""));
    g_autoptr(Groups) tables = groups_new();
    for (guint i = 0; i < results->summaries->len; i++)
        groups_add(tables, name_conditions(&at(results->summaries, i)->cell), results->summaries->pdata[i]);
    g_autoptr(Grid) grid = grid_new("lllrrrrrrr");
    for (guint i = 0; i < tables->all->len; i++)
        add_table(grid, tables->all->pdata[i], joins_supplicants);
    grid_print(grid, out);
}
