#include "commands/check/headroom.h"

#include <math.h>

#include "base/names.h"
#include "base/units.h"
#include "commands/check/headline.h"
#include "output/text.h"
#include "protocols/eap/scenarios.h"
#include "record/groups.h"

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
        grid_add(grid,
                 intern_printf("%s %s%s", text(row, "side"), text(row, "role"),
                               json_is_true(json_object_get(row, "appended")) ? " (CA file)" : ""),
                 text(row, "key"), units_grouped(integer(row, "bytes")), text(row, "subject"), NULL);
    }
    grid_print(grid, out);
}

static const Summary *at(const GPtrArray *summaries, guint index)
{
    return summaries->pdata[index];
}

/* The least that any of these limits, separated by spaces, leaves in any of the cells. */
static const char *least_room(const GPtrArray *summaries, const char *limits)
{
    gint64 least = G_MAXINT64;
    for (guint i = 0; i < summaries->len; i++) {
        const json_t *rooms = json_object_get(at(summaries, i)->details, "headroom");
        for (gsize j = 0; j < json_array_size(rooms); j++)
            if (names_list_has(limits, text(json_array_get(rooms, j), "limit")))
                least = MIN(least, integer(json_array_get(rooms, j), "headroom"));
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

static const char *longest_time(const GPtrArray *summaries)
{
    double longest_ns = NAN;
    for (guint i = 0; i < summaries->len; i++)
        longest_ns = fmax(longest_ns, at(summaries, i)->measures[MEASURE_TOTAL_NS].median);
    return text_ms(longest_ns);
}

static const char *name_verdict(const Summary *summary)
{
    if (summary->completed == 0)
        return "FAILS";
    if (g_strcmp0(text(summary->details, "verdict"), "unknown") == 0)
        return json_array_size(json_object_get(summary->details, "unknown")) > 0 ? "unknown" : "may fail";
    return summary->completed == summary->attempts ? "ok"
                                                   : intern_printf("%u/%u", summary->completed, summary->attempts);
}

/* The worst figures of cells that share their server and their verdict. */
static void add_row(Grid *grid, const GPtrArray *cells, const char *supplicants)
{
    grid_add(grid, at(cells, 0)->cell.own[AXIS_SERVER].text, supplicants, name_verdict(at(cells, 0)),
             longest_time(cells), most_needed(cells, "round_trips"),
             least_room(cells, "server_round_trips supplicant_round_trips"), most_needed(cells, "server_flight_bytes"),
             least_room(cells, "server_sends supplicant_takes supplicant_message"),
             most_needed(cells, "client_flight_bytes"), least_room(cells, "server_takes server_message"), NULL);
}

/* The headline names those that fail for lack of TLS 1.3, and those of which too little is known. The first get no row
 * and the second share one. The supplicants with the server's commonest other verdict share its last row. */
static void add_server(Grid *grid, const GPtrArray *cells, gboolean joins_supplicants)
{
    g_autoptr(Groups) verdicts = groups_new();
    g_autoptr(GPtrArray) unknown = g_ptr_array_new();
    for (guint i = 0; i < cells->len; i++) {
        const Summary *summary = at(cells, i);
        if (!joins_supplicants)
            add_row(grid, &(GPtrArray){&cells->pdata[i], 1}, summary->cell.own[AXIS_SUPPLICANT].text);
        else if (json_array_size(json_object_get(summary->details, "unknown")) > 0)
            g_ptr_array_add(unknown, cells->pdata[i]);
        else if (g_strcmp0(summary->failure.id, FAILURE_HELLO_REFUSED) != 0)
            groups_add(verdicts, g_strdup(name_verdict(summary)), cells->pdata[i]);
    }
    GPtrArray *joined = NULL;
    for (guint i = 0; i < verdicts->all->len; i++) {
        GPtrArray *alike = verdicts->all->pdata[i];
        joined = alike->len > (joined ? joined->len : 1) ? alike : joined;
    }
    for (guint i = 0; i < verdicts->all->len; i++) {
        GPtrArray *alike = verdicts->all->pdata[i];
        for (guint j = 0; alike != joined && j < alike->len; j++)
            add_row(grid, &(GPtrArray){&alike->pdata[j], 1}, at(alike, j)->cell.own[AXIS_SUPPLICANT].text);
    }
    if (unknown->len > 0)
        add_row(grid, unknown,
                unknown->len == 1 ? at(unknown, 0)->cell.own[AXIS_SUPPLICANT].text
                                  : intern_printf("%u not known", unknown->len));
    if (!joined)
        return;
    gboolean is_only_row = unknown->len == 0 && verdicts->all->len == 1;
    add_row(grid, joined,
            intern_printf(joined->len == cells->len ? "all %u"
                          : is_only_row             ? "%u with TLS 1.3"
                                                    : "the other %u",
                          joined->len));
}

static char *name_conditions(const Cell *cell)
{
    Cell without_programs = *cell;
    without_programs.own[AXIS_SERVER].text = without_programs.own[AXIS_SUPPLICANT].text =
        without_programs.own[AXIS_LIMITS].text = NULL;
    g_autofree char *suite = cell_suite(cell),
                    *conditions = cell_labels_except(&without_programs, AXIS_SOFTWARE | AXIS_NETWORK, "");
    return g_strdup_printf("== %s, %s", suite, conditions);
}

static void print_table(const GPtrArray *cells, gboolean joins_supplicants, GString *out)
{
    g_autofree char *heading = name_conditions(&at(cells, 0)->cell), *headline = headline_write(cells);
    text_wrap(g_string_append_c(out, '\n'), "", 3, heading);
    g_auto(GStrv) lines = g_strsplit(headline, "\n", -1);
    for (char **line = lines; *line; line++)
        text_wrap(out, "", 3, *line);
    g_autoptr(Grid) grid = grid_new("lllrrrrrrr");
    grid_add(grid, "server", "supplicant", "", "ms", "trips", "room", "down", "room", "up", "room", NULL);
    g_autoptr(Groups) servers = groups_new();
    for (guint i = 0; i < cells->len; i++)
        groups_add(servers, g_strdup(at(cells, i)->cell.own[AXIS_SERVER].text), cells->pdata[i]);
    for (guint i = 0; i < servers->all->len; i++)
        add_server(grid, servers->all->pdata[i], joins_supplicants);
    grid_print(grid, out);
}

void headroom_print(const Results *results, const json_t *certificates, gboolean joins_supplicants, GString *out)
{
    if (json_array_size(certificates) > 0)
        print_certificates(certificates, out);
    text_wrap(
        g_string_append_c(out, '\n'), "", 0,
        intern_printf(
            "Basis: modelled, on TLS 1.3 where both have it. The median time; the round trips; the most bytes that the "
            "server (down) and the client (up) send in one turn. \"room\" is what the nearest limit "
            "leaves.%s",
            joins_supplicants ? " A row for several supplicants has their worst; --json has each." : ""));
    g_autoptr(Groups) tables = groups_new();
    for (guint i = 0; i < results->summaries->len; i++)
        groups_add(tables, name_conditions(&at(results->summaries, i)->cell), results->summaries->pdata[i]);
    for (guint i = 0; i < tables->all->len; i++)
        print_table(tables->all->pdata[i], joins_supplicants, out);
}
