#include "protocols/eap/model/walk.h"

#include "base/clock.h"
#include "protocols/eap/model/packets.h"

/* The clock starts late enough for the medium to have been idle. */
#define START_NS NS_PER_S

typedef struct {
    const Script *script;
    Network network;
    EapTrace trace;
    GArray *events;
    gint64 now_ns;
    guint round_trips;
    Timers timers;
    guint8 id;
    gboolean supplicant_gave_up;
    gint64 work_ns[ROLE_COUNT];
    gint64 device_ns;    /* what a slow device adds to the client's work */
    gint64 session_ns;   /* when the server got the first request */
    Failure failure;     /* where the packets do not show it */
    GByteArray *request; /* the EAP packets of this round */
    GByteArray *response;
    GByteArray *packet;
} Walk;

static Direction direction_of(guint turn)
{
    return turn % 2 == 0 ? DIRECTION_UP : DIRECTION_DOWN;
}

static Envelope envelope_for(const Script *script, const Network *network, RadiusCode code, gboolean has_state)
{
    return (Envelope){code, (guint)strlen(method_identity(script->method)),
                      has_state ? software_count(&network->dialect, "state_bytes") : 0};
}

/* In PEAP version 0 wpa_supplicant states the length in each fragment of its hello, for the sake of Microsoft's server.
 */
static Cut cut_turn(const Script *script, const Network *network, guint turn, guint offset)
{
    Fragmenter fragmenter = network->fragmenters[direction_of(turn)];
    fragmenter.always_length |=
        turn == 0 && script->method == METHOD_PEAP && software_count(&network->dialect, "peap_version") == 0;
    return fragmenter_cut(&fragmenter, g_array_index(script->turns, Turn, turn).bytes, offset);
}

Demand walk_demand(const Script *script, const Network *network, guint *fragments)
{
    guint round_trips = 1, flights[DIRECTION_COUNT] = {0}, packets[DIRECTION_COUNT] = {0},
          counts[DIRECTION_COUNT] = {0};
    for (guint turn = 0; turn + 1 < script->turns->len; turn++) {
        Direction direction = direction_of(turn);
        guint bytes = g_array_index(script->turns, Turn, turn).bytes, count = 0;
        for (guint offset = 0; count == 0 || offset < bytes; count++) {
            Cut cut = cut_turn(script, network, turn, offset);
            packets[direction] = MAX(packets[direction], fragment_eap_bytes(cut));
            offset += cut.bytes;
        }
        /* The server's last fragment is answered by the client's next flight, not by an acknowledgement. */
        round_trips += count - (direction == DIRECTION_DOWN);
        flights[direction] = MAX(flights[direction], bytes);
        counts[direction] = MAX(counts[direction], count);
    }
    if (fragments)
        memcpy(fragments, counts, sizeof counts);
    Envelope request = envelope_for(script, network, RADIUS_REQUEST, TRUE),
             challenge = envelope_for(script, network, RADIUS_CHALLENGE, TRUE);
    return (Demand){{
        [LIMIT_SERVER_ROUNDS] = round_trips,
        [LIMIT_SUPPLICANT_ROUNDS] = round_trips,
        [LIMIT_AP_ROUNDS] = round_trips,
        [LIMIT_SERVER_SENDS] = flights[DIRECTION_DOWN],
        [LIMIT_SERVER_TAKES] = flights[DIRECTION_UP],
        [LIMIT_SUPPLICANT_TAKES] = flights[DIRECTION_DOWN],
        [LIMIT_SERVER_MESSAGE] = script->largest_message_bytes[SIDE_CLIENT],
        [LIMIT_SUPPLICANT_MESSAGE] = script->largest_message_bytes[SIDE_SERVER],
        [LIMIT_SUPPLICANT_FRAME] = packets[DIRECTION_DOWN] + EAPOL_HEADER_BYTES,
        [LIMIT_AP_FRAME] = packets[DIRECTION_UP] + EAPOL_HEADER_BYTES,
        [LIMIT_RADIUS_UP] = packets_radius_bytes(&request, packets[DIRECTION_UP]),
        [LIMIT_RADIUS_DOWN] = packets_radius_bytes(&challenge, packets[DIRECTION_DOWN]),
    }};
}

static gboolean exceeds(const Walk *walk, Limit limit, guint value)
{
    return limits_exceeded(&walk->network.parties, limit, value);
}

static gboolean has_timed_out(const Walk *walk)
{
    return walk->trace.base.started && walk->now_ns >= timers_next(&walk->timers, &walk->trace).at_ns;
}

static void emit(Walk *walk, Place place, Direction direction)
{
    if (has_timed_out(walk))
        return;
    Event event = {walk->now_ns, place, direction, cursor_over_array(walk->packet)};
    eap_trace_add(&walk->trace, &event);
    if (walk->events)
        event_log_add(walk->events, &event);
}

/* Sends walk->packet from one place to the next. FALSE where it is lost. */
static gboolean cross(Walk *walk, Place from, Direction direction)
{
    emit(walk, from, direction);
    Link *link = place_is_on_air(from) ? &walk->network.access : &walk->network.backhaul;
    gint64 arrival_ns = link_send(link, direction, walk->packet->len, walk->now_ns);
    if (arrival_ns == LINK_LOST)
        return FALSE;
    walk->now_ns = arrival_ns;
    emit(walk, direction == DIRECTION_UP ? from + 1 : from - 1, direction);
    return !has_timed_out(walk);
}

static void wrap_in_eapol(Walk *walk, const GByteArray *eap)
{
    eapol_write(g_byte_array_set_size(walk->packet, 0), EAPOL_EAP, cursor_over_array(eap));
}

/* The program's handling of a packet, and the cryptography that waited for it. */
static void spend(Walk *walk, Role role)
{
    walk->now_ns += walk->network.handling[role].round_ns / (role == ROLE_AP ? 2 : 1) + walk->work_ns[role];
    walk->work_ns[role] = 0;
}

static void wait_for_device(Walk *walk)
{
    if (walk->device_ns == 0)
        return;
    walk->now_ns += walk->device_ns;
    walk->timers.busy_until_ns = walk->now_ns;
    walk->device_ns = 0;
}

static gboolean supplicant_answers(const Walk *walk)
{
    return !walk->supplicant_gave_up && !exceeds(walk, LIMIT_SUPPLICANT_ROUNDS, walk->round_trips) &&
           !exceeds(walk, LIMIT_SUPPLICANT_FRAME, walk->request->len + EAPOL_HEADER_BYTES);
}

/* The request goes to the client and its response comes back. FALSE where that never happens. */
static gboolean exchange_on_air(Walk *walk)
{
    gint64 sent_ns = walk->now_ns;
    for (guint repeats = 0; !has_timed_out(walk); repeats++) {
        wrap_in_eapol(walk, walk->request);
        if (cross(walk, PLACE_AP_AIR, DIRECTION_DOWN)) {
            if (!supplicant_answers(walk))
                return FALSE;
            walk->timers.heard_ns = walk->now_ns;
            spend(walk, ROLE_SUPPLICANT);
            wait_for_device(walk);
            wrap_in_eapol(walk, walk->response);
            if (cross(walk, PLACE_CLIENT, DIRECTION_UP))
                return TRUE;
        }
        if (walk->timers.retransmit_after_ns[repeats] == 0)
            break;
        walk->now_ns = MAX(walk->now_ns, sent_ns + walk->timers.retransmit_after_ns[repeats]);
    }
    return FALSE;
}

/* The server's answer, which is in walk->request, goes to the access point. */
static gboolean reach_access_point(Walk *walk, RadiusCode code, guint8 radius_id)
{
    Envelope envelope = envelope_for(walk->script, &walk->network, code, code == RADIUS_CHALLENGE);
    spend(walk, ROLE_SERVER);
    packets_write_radius(walk->packet, &envelope, radius_id, cursor_over_array(walk->request));
    if (!cross(walk, PLACE_SERVER, DIRECTION_DOWN) || exceeds(walk, LIMIT_RADIUS_DOWN, walk->packet->len))
        return FALSE;
    spend(walk, ROLE_AP);
    return TRUE;
}

static gboolean conclude(Walk *walk, gboolean accepted)
{
    eap_write(walk->request, accepted ? EAP_SUCCESS : EAP_FAILURE, walk->id, 0, cursor_over(NULL, 0));
    /* The supplicant counts the verdict as a round too, and does not believe a success that comes too late. */
    if (reach_access_point(walk, accepted ? RADIUS_ACCEPT : RADIUS_REJECT, walk->id) &&
        (!accepted || supplicant_answers(walk))) {
        wrap_in_eapol(walk, walk->request);
        emit(walk, PLACE_AP_AIR, DIRECTION_DOWN);
    }
    return FALSE;
}

static gboolean reject(Walk *walk, Failure failure)
{
    walk->failure = failure;
    return conclude(walk, FALSE);
}

/* One round trip, from the request at the access point to the response at the server. */
static gboolean reach_server(Walk *walk)
{
    if (!exchange_on_air(walk))
        return FALSE;
    Envelope envelope = envelope_for(walk->script, &walk->network, RADIUS_REQUEST, walk->round_trips++ > 0);
    if (exceeds(walk, LIMIT_AP_FRAME, walk->packet->len) || exceeds(walk, LIMIT_AP_ROUNDS, walk->round_trips))
        return FALSE;
    spend(walk, ROLE_AP);
    packets_write_radius(walk->packet, &envelope, walk->id, cursor_over_array(walk->response));
    if (!cross(walk, PLACE_AP_BACKHAUL, DIRECTION_UP) || exceeds(walk, LIMIT_RADIUS_UP, walk->packet->len))
        return FALSE;
    walk->session_ns = walk->round_trips == 1 ? walk->now_ns : walk->session_ns;
    return !timers_server_has_expired(&walk->network.parties, walk->now_ns - walk->session_ns) ||
           reject(walk, limits_explain_timer(&walk->network.parties, ROLE_SERVER));
}

static void write_fragment(const Walk *walk, Direction direction, Cut cut, const Turn *turn, guint offset)
{
    Eap header = {direction == DIRECTION_UP ? EAP_RESPONSE : EAP_REQUEST, walk->id,
                  .type = method_kinds[walk->script->method].type};
    cut.flags |= header.type == EAP_PEAP ? software_count(&walk->network.dialect, "peap_version") : 0;
    fragment_write(direction == DIRECTION_UP ? walk->response : walk->request, &header, cut, turn->data, turn->bytes,
                   offset);
}

static gboolean send_down(Walk *walk, Cut cut, const Turn *turn, guint offset)
{
    if (exceeds(walk, LIMIT_SERVER_ROUNDS, walk->round_trips))
        return conclude(walk, FALSE);
    guint8 radius_id = walk->id++;
    write_fragment(walk, DIRECTION_DOWN, cut, turn, offset);
    return reach_access_point(walk, RADIUS_CHALLENGE, radius_id);
}

static gboolean send_up(Walk *walk, Cut cut, const Turn *turn, guint offset)
{
    write_fragment(walk, DIRECTION_UP, cut, turn, offset);
    return reach_server(walk);
}

static gboolean takes_messages(Walk *walk, Side sender)
{
    Limit limit = sender == SIDE_SERVER ? LIMIT_SUPPLICANT_MESSAGE : LIMIT_SERVER_MESSAGE;
    guint bytes = walk->script->largest_message_bytes[sender];
    if (!exceeds(walk, limit, bytes))
        return TRUE;
    if (sender == SIDE_SERVER && !send_up(walk, (Cut){0}, &(Turn){0}, 0))
        return FALSE;
    return reject(walk, limits_explain(&walk->network.parties, limit, bytes, "", NULL));
}

static gboolean play_client(Walk *walk, guint index)
{
    const Turn *turn = &g_array_index(walk->script->turns, Turn, index);
    for (guint offset = 0;;) {
        Cut cut = cut_turn(walk->script, &walk->network, index, offset);
        if (!send_up(walk, cut, turn, offset))
            return FALSE;
        if (exceeds(walk, LIMIT_SERVER_TAKES, turn->bytes))
            return conclude(walk, FALSE);
        offset += cut.bytes;
        if (offset == turn->bytes)
            return TRUE;
        if (!send_down(walk, (Cut){0}, turn, 0))
            return FALSE;
    }
}

/* A supplicant acknowledges a flight that was cut short, and the fragment that overfills its buffer. */
static gboolean play_server(Walk *walk, const Turn *whole)
{
    Turn turn = *whole;
    if (exceeds(walk, LIMIT_SERVER_SENDS, turn.bytes))
        turn.bytes = walk->network.parties.limits[LIMIT_SERVER_SENDS];
    for (guint offset = 0;;) {
        Cut cut = fragmenter_cut(&walk->network.fragmenters[DIRECTION_DOWN], turn.bytes, offset);
        if (!send_down(walk, cut, &turn, offset))
            return FALSE;
        offset += cut.bytes;
        gboolean overfills = exceeds(walk, LIMIT_SUPPLICANT_TAKES, offset);
        if (offset == whole->bytes && !overfills)
            return TRUE;
        if (!send_up(walk, (Cut){0}, &turn, 0))
            return FALSE;
        walk->supplicant_gave_up = overfills;
        if (offset == turn.bytes)
            return conclude(walk, FALSE);
    }
}

static void play(Walk *walk)
{
    const GArray *turns = walk->script->turns;
    const char *identity = method_identity(walk->script->method);
    eap_write(walk->request, EAP_REQUEST, walk->id, EAP_IDENTITY, cursor_over(NULL, 0));
    eap_write(walk->response, EAP_RESPONSE, walk->id, EAP_IDENTITY, cursor_over(identity, strlen(identity)));
    gboolean goes_on = reach_server(walk) && send_down(walk, (Cut){EAP_TLS_START}, &(Turn){0}, 0);
    for (guint i = 0; goes_on && i < turns->len; i++) {
        const Turn *turn = &g_array_index(turns, Turn, i);
        Role role = direction_of(i) == DIRECTION_UP ? ROLE_SUPPLICANT : ROLE_SERVER;
        const Handling *handling = &walk->network.handling[role];
        walk->work_ns[role] = (gint64)((double)turn->work_ns * handling->slowdown) + (i < 2 ? handling->once_ns : 0) +
                              (i > 0 ? turn[-1].bytes * handling->byte_ns : 0);
        walk->device_ns = i == 0   ? walk->network.device_delay.hello_ns
                          : i == 2 ? walk->network.device_delay.finish_ns
                                   : 0;
        if (i + 1 == turns->len && walk->script->refusal.id)
            reject(walk, walk->script->refusal);
        else if (i + 1 == turns->len)
            conclude(walk, !exceeds(walk, LIMIT_SERVER_ROUNDS, walk->round_trips));
        else
            goes_on = role == ROLE_SUPPLICANT ? play_client(walk, i) : play_server(walk, turn);
        if (goes_on && i + 1 < turns->len && (i == 1 || i == 2))
            goes_on = takes_messages(walk, i == 1 ? SIDE_SERVER : SIDE_CLIENT);
    }
}

static Failure explain(const Walk *walk)
{
    const Network *network = &walk->network;
    if (walk->failure.id)
        return walk->failure;
    Demand demand = walk_demand(walk->script, network, NULL);
    Failure stall = timers_explain(&walk->timers, &walk->trace, network->access.lost);
    /* A script of sizes alone has filler for its TLS data, from which no other cause may be read. */
    Failure seen = diagnosis_explain(&walk->trace, &network->parties, &demand, stall);
    return failure_is_limit(&seen) ? seen : stall;
}

Sample walk_run(const RunContext *context, const Script *script, const Network *network, GRand *random, GArray *events)
{
    g_autoptr(GByteArray) request = g_byte_array_new(), response = g_byte_array_new(), packet = g_byte_array_new();
    Walk walk = {script,   *network,           eap_trace_new(PLACE_AP_AIR), events,
                 START_NS, .request = request, .response = response,        .packet = packet};
    walk.network.access.random = random;
    walk.timers = network_timers(network, START_NS);
    play(&walk);
    Sample sample = wifi_sample(context, &walk.trace);
    sample.measures[MEASURE_LINK_RETRIES] = walk.network.access.retries;
    sample.measures[MEASURE_FRAMES_LOST] = walk.network.access.lost;
    network_add_error(network, &sample);
    if (script->is_tls12)
        sample.negotiated = (Negotiated){"1.2", .resumed = script->resumed};
    if (walk.trace.base.outcome != OUTCOME_SUCCESS)
        sample.failure = explain(&walk);
    eap_trace_clear(&walk.trace);
    return sample;
}
