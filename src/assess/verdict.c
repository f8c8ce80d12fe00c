#include "assess/verdict.h"

#include "assess/mend.h"
#include "base/units.h"

/* About what a few more names, or the timestamps of Certificate Transparency, add to a certificate. */
enum { LITTLE_ROOM_BYTES = 600 };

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

static Limit find_breach(const Forecast *forecast)
{
    Demand demand = forecast_demand(forecast, NULL);
    return limits_first_exceeded(&forecast->network.parties, &demand);
}

/* The verdict is for the files as they stand, but the daemons may send more. The root is taken to be as large as the
 * leaf would be with its issuer's kind of key. */
static void note_appended_roots(const Forecast *forecast, GArray *findings)
{
    g_autoptr(Forecast) longer = forecast_copy(forecast);
    for (Side side = 0; side < SIDE_COUNT; side++) {
        CertificateFacts root = g_array_index(longer->chains[side], CertificateFacts, 0);
        root.role = "root";
        root.bytes += root.signer ? root.signer->key_bytes - root.key_bytes : 0;
        if (longer->chains[side]->len == 1 && (!root.issuer || root.issuer != root.subject))
            g_array_append_val(longer->chains[side], root);
    }
    Limit limit = find_breach(longer);
    if (limit == LIMIT_NONE)
        return;
    Failure failure =
        limits_explain(&longer->network.parties, limit, forecast_demand(longer, NULL).values[limit], "about ", NULL);
    findings_add(findings,
                 (Finding){"root-appended", forecast->roots_are_shared ? SEVERITY_HIGH : SEVERITY_LOW,
                           name_cell(forecast),
                           intern_printf("wpa_supplicant, hostapd and FreeRADIUS add the root to a lone leaf if they "
                                         "trust it, as they %s. Then it FAILS: %c%s",
                                         forecast->roots_are_shared ? "do here, where server and client share a root"
                                                                    : "do where server and clients share a root",
                                         g_ascii_tolower(*failure.message), failure.message + 1),
                           "Give the server and the clients separate roots, and set auto_chain = no in FreeRADIUS."});
}

static void note_little_room(const Forecast *forecast, const Demand *demand, GArray *findings)
{
    const Parties *parties = &forecast->network.parties;
    g_autofree char *suite = cell_suite(&forecast->cell);
    for (Limit limit = 0; limit < LIMIT_COUNT; limit++) {
        guint most = limits_value(parties, limit), needed = demand->values[limit];
        if (!g_str_equal(limit_kinds[limit].id, FAILURE_FLIGHT_TOO_LARGE) || needed > most ||
            most - needed >= LITTLE_ROOM_BYTES)
            continue;
        findings_add(findings,
                     (Finding){"little-headroom", SEVERITY_MEDIUM,
                               intern_printf("%s, %s (modelled)", suite, forecast->cell.method),
                               intern_printf("The %s's flight leaves only %u of the %s bytes that %s allows. It FAILS "
                                             "if new names or extensions add more.",
                                             limit == LIMIT_SERVER_TAKES ? "client" : "server", most - needed,
                                             units_grouped(most), parties->roles[limit_kinds[limit].role].title),
                               "Check the real certificates before you deploy them, or leave an intermediate out of "
                               "that side's chain."});
    }
}

Finding verdict_on_round_trips(const char *subject, guint round_trips, const char *mend)
{
    gboolean is_over_all = round_trips > AP_MOST_ROUND_TRIPS;
    return (Finding){
        FAILURE_TOO_MANY_ROUNDS, is_over_all ? SEVERITY_HIGH : SEVERITY_MEDIUM, subject,
        intern_printf("It takes more than %d round trips, and many access points stop at %d to %d (RFC 9191).",
                      is_over_all ? AP_MOST_ROUND_TRIPS : AP_LEAST_ROUND_TRIPS, AP_LEAST_ROUND_TRIPS,
                      AP_MOST_ROUND_TRIPS),
        intern_printf("Try your access points. To stay within %d: %s", AP_LEAST_ROUND_TRIPS, mend)};
}

static void note_access_points(const Forecast *forecast, guint round_trips, GArray *findings)
{
    if (round_trips <= AP_LEAST_ROUND_TRIPS)
        return;
    g_autoptr(Forecast) strict = forecast_copy(forecast);
    strict->network.parties.roles[ROLE_AP].round_trips = AP_LEAST_ROUND_TRIPS;
    findings_add(findings, verdict_on_round_trips(name_cell(forecast), round_trips, mend_find(strict)));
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
    *fragment = setting - sender->fragment_less - sender->after_mtu;
    const char *advice =
        find_breach(smaller) == LIMIT_NONE || find_breach(forecast) != LIMIT_NONE
            ? intern_printf("Or lower this side's fragment size to %u, and check again: it adds round trips.", setting)
            : "Fragments small enough to fit would take too many round trips.";
    findings_add(
        findings,
        (Finding){
            "ip-fragmentation", SEVERITY_LOW, sender->title,
            intern_printf("Its fragments make an Access-%s of more than %s bytes, which at an MTU of %s travels as IP "
                          "fragments. Some clouds and firewalls drop those.",
                          direction == DIRECTION_UP ? "Request" : "Challenge", units_grouped(most),
                          units_grouped(path_mtu)),
            intern_printf("Make sure that the RADIUS path passes IP fragments, or use RadSec. %s", advice)});
}

void verdict_add(const Forecast *forecast, guint runs, guint path_mtu, Results *results)
{
    guint fragments[DIRECTION_COUNT];
    Demand demand = forecast_demand(forecast, fragments);
    Summary *summary = forecast_run(forecast, runs);
    summary->details = describe(forecast, &demand, fragments, path_mtu);
    g_ptr_array_add(results->summaries, summary);
    if (failure_is_limit(&summary->failure)) {
        summary->failure.fix = mend_find(forecast);
    } else {
        note_appended_roots(forecast, results->findings);
        note_little_room(forecast, &demand, results->findings);
        note_access_points(forecast, demand.values[LIMIT_AP_ROUNDS], results->findings);
    }
    note_ip_fragments(forecast, DIRECTION_UP, demand.values[LIMIT_RADIUS_UP], path_mtu, results->findings);
    note_ip_fragments(forecast, DIRECTION_DOWN, demand.values[LIMIT_RADIUS_DOWN], path_mtu, results->findings);
}
