#include "assess/verdict.h"

#include "assess/mend.h"
#include "base/units.h"

/* RFC 9191 section 1: many access points drop a session after so many round trips. */
enum { AP_LEAST_ROUND_TRIPS = 40, AP_MOST_ROUND_TRIPS = 50 };

static json_t *describe_room(const char *name, const char *id, const char *party, guint most, guint needed)
{
    return json_pack("{ss ss so sI sI sI}", "limit", name, "id", id, "party", json_text(party), "most",
                     (json_int_t)most, "needed", (json_int_t)needed, "headroom", (json_int_t)most - needed);
}

static guint largest_radius_bytes(const Demand *demand)
{
    return MAX(demand->values[LIMIT_RADIUS_UP], demand->values[LIMIT_RADIUS_DOWN]);
}

static guint unfragmented_bytes(guint path_mtu)
{
    return path_mtu - IPV4_HEADER_BYTES - UDP_HEADER_BYTES;
}

static json_t *describe_headroom(const Parties *parties, const Demand *demand, guint path_mtu)
{
    json_t *rooms = json_array();
    for (Limit limit = 0; limit < LIMIT_COUNT; limit++) {
        const LimitKind *kind = &limit_kinds[limit];
        if (limits_value(parties, limit) > 0)
            json_array_append_new(rooms, describe_room(kind->name, kind->id, parties->roles[kind->role].title,
                                                       limits_value(parties, limit), demand->values[limit]));
    }
    json_array_append_new(rooms, describe_room("some_ap_round_trips", FAILURE_TOO_MANY_ROUNDS, "some access points",
                                               AP_LEAST_ROUND_TRIPS, demand->values[LIMIT_AP_ROUNDS]));
    json_array_append_new(rooms, describe_room("radius_unfragmented", "ip-fragmentation", "the RADIUS path",
                                               unfragmented_bytes(path_mtu), largest_radius_bytes(demand)));
    return rooms;
}

static json_t *describe(const Forecast *forecast, const Demand *demand, const guint *fragments, guint path_mtu)
{
    return json_pack("{so s{si si si} s{si si} s{si si} so}", "server_version",
                     json_text(forecast->network.parties.roles[ROLE_SERVER].version), "needs", "round_trips",
                     demand->values[LIMIT_SERVER_ROUNDS], "client_flight_bytes", demand->values[LIMIT_SERVER_TAKES],
                     "server_flight_bytes", demand->values[LIMIT_SERVER_SENDS], "fragments", "client",
                     fragments[DIRECTION_UP], "server", fragments[DIRECTION_DOWN], "radius_bytes", "request",
                     demand->values[LIMIT_RADIUS_UP], "challenge", demand->values[LIMIT_RADIUS_DOWN], "headroom",
                     describe_headroom(&forecast->network.parties, demand, path_mtu));
}

static const char *name_cell(const Forecast *forecast)
{
    g_autofree char *suite = cell_suite(&forecast->cell);
    return intern_printf("%s, %s, %s, %s (modelled)", suite, forecast->cell.method, forecast->cell.server,
                         forecast->cell.supplicant);
}

static void note_access_points(const Forecast *forecast, guint round_trips, GArray *findings)
{
    if (round_trips <= AP_LEAST_ROUND_TRIPS)
        return;
    g_autoptr(Forecast) strict = forecast_copy(forecast);
    strict->network.parties.roles[ROLE_AP].round_trips = AP_LEAST_ROUND_TRIPS;
    gboolean is_over_all = round_trips > AP_MOST_ROUND_TRIPS;
    findings_add(
        findings,
        (Finding){
            FAILURE_TOO_MANY_ROUNDS, is_over_all ? SEVERITY_HIGH : SEVERITY_MEDIUM, name_cell(forecast),
            intern_printf("It takes more than %d round trips, and many access points stop at %d to %d (RFC 9191).",
                          is_over_all ? AP_MOST_ROUND_TRIPS : AP_LEAST_ROUND_TRIPS, AP_LEAST_ROUND_TRIPS,
                          AP_MOST_ROUND_TRIPS),
            intern_printf("Try your access points. To stay within %d: %s", AP_LEAST_ROUND_TRIPS, mend_find(strict))});
}

static void note_ip_fragments(const Forecast *forecast, Direction direction, guint bytes, guint path_mtu,
                              GArray *findings)
{
    Limit limit = direction == DIRECTION_UP ? LIMIT_RADIUS_UP : LIMIT_RADIUS_DOWN;
    guint most = unfragmented_bytes(path_mtu);
    if (bytes <= most)
        return;
    g_autoptr(Forecast) smaller = forecast_copy(forecast);
    guint *fragment = &smaller->network.fragmenters[direction].most_bytes;
    for (guint over = bytes - most; over > 0 && *fragment > over + 64;) {
        *fragment -= over;
        guint now = forecast_demand(smaller, NULL).values[limit];
        over = now - MIN(now, most);
    }
    const Implementation *sender =
        &forecast->network.parties.roles[direction == DIRECTION_UP ? ROLE_SUPPLICANT : ROLE_SERVER];
    guint setting = (*fragment + sender->fragment_less + sender->after_mtu) / 50 * 50;
    findings_add(
        findings,
        (Finding){
            "ip-fragmentation", SEVERITY_LOW, sender->title,
            intern_printf("Its fragments make an Access-%s of more than %s bytes, which at an MTU of %s travels as IP "
                          "fragments. Some clouds and firewalls drop those.",
                          direction == DIRECTION_UP ? "Request" : "Challenge", units_grouped(most),
                          units_grouped(path_mtu)),
            intern_printf(
                "Make sure that the RADIUS path passes IP fragments, use RadSec, or lower this side's fragment "
                "size to %u, which can add round trips.",
                setting)});
}

void verdict_add(const Forecast *forecast, guint runs, guint path_mtu, Results *results)
{
    guint fragments[DIRECTION_COUNT];
    Demand demand = forecast_demand(forecast, fragments);
    Summary *summary = forecast_run(forecast, runs);
    summary->details = describe(forecast, &demand, fragments, path_mtu);
    g_ptr_array_add(results->summaries, summary);
    if (failure_is_limit(&summary->failure))
        summary->failure.fix = mend_find(forecast);
    else
        note_access_points(forecast, demand.values[LIMIT_AP_ROUNDS], results->findings);
    note_ip_fragments(forecast, DIRECTION_UP, demand.values[LIMIT_RADIUS_UP], path_mtu, results->findings);
    note_ip_fragments(forecast, DIRECTION_DOWN, demand.values[LIMIT_RADIUS_DOWN], path_mtu, results->findings);
}
