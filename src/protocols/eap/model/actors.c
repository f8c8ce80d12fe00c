#include "protocols/eap/model/actors.h"

#include "base/clock.h"
#include "base/units.h"
#include "protocols/eap/methods/inner.h"

/* The turns of a script that follow the ClientHello, and carry the certificates. */
enum { TURN_SERVER_CERTIFICATE = 1, TURN_CLIENT_CERTIFICATE };

static gboolean exceeds(const ModelClient *client, Limit limit, guint value)
{
    return limits_exceeded(&client->network->parties, limit, value);
}

static const Turn *current_turn(const ModelClient *client)
{
    return &g_array_index(client->script->turns, Turn, client->turn);
}

void model_client_end(ModelClient *client, gint64 now_ns)
{
    if (client->session_ns)
        g_array_append_val(client->simulation->session_ends_ns, now_ns);
    client->has_ended = TRUE;
}

/* Queues the program's handling of one packet, and `work_ns` more. Returns when it is done. */
static gint64 handle(const ModelClient *client, const Node *node, Role role, gint64 work_ns)
{
    gint64 round_ns = client->network->handling[role].round_ns;
    return simulator_work(client->simulation->simulator, node, round_ns / (role == ROLE_AP ? 2 : 1) + work_ns);
}

/* Sends the latest EAP packet of that direction, in EAPOL or RADIUS as its hop needs. `round` becomes its tag. */
static void send_latest(ModelClient *client, Node *from, Direction direction, guint round, gint64 at_ns)
{
    Simulation *simulation = client->simulation;
    Message *sent = &simulation->sent;
    if (sent->client != client->node || sent->direction != direction || sent->tag != round)
        packets_write_eap(simulation->eap, client->network, &client->latest[direction]);
    if (place_is_on_air(from->places[direction]))
        eapol_write(g_byte_array_set_size(simulation->packet, 0), EAPOL_EAP, cursor_over_array(simulation->eap));
    else
        packets_write_radius(simulation->packet, client->network, simulation->eap, client->round_trips,
                             client->events && client->network->clients > 1 ? client->node->address.mac : NULL);
    *sent = (Message){client->node, direction, round, cursor_over_array(simulation->packet)};
    simulator_send(simulation->simulator, from, sent, at_ns);
}

/* Makes the next packet in `direction` one without TLS data: an acknowledgement, or with `flags` the start. */
static void write_empty(ModelClient *client, Direction direction, guint8 flags)
{
    client->latest[direction] =
        (EapPacket){{direction == DIRECTION_UP ? EAP_RESPONSE : EAP_REQUEST, (guint8)client->round_trips,
                     .type = method_kinds[client->network->method].type},
                    .cut = {flags}};
}

/* Makes it the next fragment of the current turn, of which `flight_bytes` are sent in all. */
static void write_fragment(ModelClient *client, Direction direction, guint flight_bytes)
{
    write_empty(client, direction, 0);
    EapPacket *eap = &client->latest[direction];
    eap->cut = packets_cut(client->network, client->turn, flight_bytes, client->offset);
    eap->flight = current_turn(client)->data;
    eap->flight_bytes = flight_bytes;
    eap->offset = client->offset;
    client->offset += eap->cut.bytes;
}

/* Moves to `turn`, and returns the work that its sender does before the first fragment. */
static gint64 begin_turn(ModelClient *client, guint turn, Role sender)
{
    const Handling *handling = &client->network->handling[sender];
    gint64 reading_ns = turn > 0 ? current_turn(client)->bytes * handling->byte_ns : 0;
    client->turn = turn;
    client->offset = 0;
    return (gint64)((double)current_turn(client)->work_ns * handling->slowdown) + reading_ns +
           (turn <= TURN_SERVER_CERTIFICATE ? handling->once_ns : 0);
}

/* Returns the limit that the current flight's largest handshake message exceeds, or LIMIT_NONE. */
static Limit find_message_limit(const ModelClient *client, guint *bytes)
{
    gboolean is_servers = client->turn == TURN_SERVER_CERTIFICATE;
    Limit limit = is_servers ? LIMIT_SUPPLICANT_MESSAGE : LIMIT_SERVER_MESSAGE;
    *bytes = client->script->largest_message_bytes[is_servers ? SIDE_SERVER : SIDE_CLIENT];
    return (is_servers || client->turn == TURN_CLIENT_CERTIFICATE) && exceeds(client, limit, *bytes) ? limit
                                                                                                     : LIMIT_NONE;
}

static gboolean supplicant_has_given_up(const ModelClient *client)
{
    return client->has_overflowed || exceeds(client, LIMIT_SUPPLICANT_ROUNDS, client->round_trips);
}

/* Writes the response to a new request, and returns the work for it. A supplicant acknowledges a flight that was cut
 * short, one that it cannot parse, and the fragment that overflows its buffer. */
static gint64 supplicant_respond(ModelClient *client, gint64 *device_ns)
{
    const EapPacket *request = &client->latest[DIRECTION_DOWN];
    if (request->header.type == EAP_IDENTITY) {
        Cursor identity = cursor_over_text(method_identity(client->network->method));
        client->latest[DIRECTION_UP] = (EapPacket){{EAP_RESPONSE, .type = EAP_IDENTITY, .data = identity}};
        return 0;
    }
    const DeviceDelay *delay = &client->network->device_delay;
    gint64 work_ns = 0;
    if (request->cut.flags & EAP_TLS_START) {
        work_ns = begin_turn(client, 0, ROLE_SUPPLICANT);
        *device_ns = delay->hello_ns;
    } else if (script_direction(client->turn) == DIRECTION_DOWN) {
        client->has_overflowed = exceeds(client, LIMIT_SUPPLICANT_TAKES, client->offset);
        if (client->has_overflowed || client->offset < current_turn(client)->bytes ||
            find_message_limit(client, &(guint){0}) != LIMIT_NONE) {
            write_empty(client, DIRECTION_UP, 0);
            return 0;
        }
        work_ns = begin_turn(client, client->turn + 1, ROLE_SUPPLICANT);
        *device_ns = client->turn == TURN_CLIENT_CERTIFICATE ? delay->finish_ns : 0;
    }
    write_fragment(client, DIRECTION_UP, current_turn(client)->bytes);
    return work_ns;
}

/* RFC 3748 section 4.1: a repeated request gets the same response again. */
static void supplicant_on_packet(Node *node, const Message *request, gint64 now_ns)
{
    ModelClient *client = node->state;
    gint64 work_ns = 0, device_ns = 0;
    if (request->tag == client->answered) {
        if (supplicant_has_given_up(client) || exceeds(client, LIMIT_SUPPLICANT_FRAME, (guint)request->packet.size)) {
            model_client_end(client, now_ns);
            return;
        }
        client->answered++;
        work_ns = supplicant_respond(client, &device_ns);
    }
    gint64 ready_ns = handle(client, node, ROLE_SUPPLICANT, work_ns + device_ns);
    client->timers.heard_ns = now_ns;
    if (device_ns > 0)
        client->timers.busy_until_ns = ready_ns;
    send_latest(client, node, DIRECTION_UP, request->tag, ready_ns);
}

const Actor supplicant_actor = {.on_packet = supplicant_on_packet};

void model_client_start(ModelClient *client)
{
    Node *access_point = client->node->hop_up->ends[DIRECTION_UP];
    client->latest[DIRECTION_DOWN] = (EapPacket){{EAP_REQUEST, .type = EAP_IDENTITY}};
    send_latest(client, access_point, DIRECTION_DOWN, 0,
                simulator_work(client->simulation->simulator, access_point, 0));
    /* Sending it delays the other clients. */
    if (client->network->clients > 1)
        handle(client, access_point, ROLE_AP, 0);
}

/* The supplicant counts the verdict as a round too, and does not believe a success that comes too late. The trace is
 * taken at the access point, so such a success must not leave it. */
static gboolean access_point_drops(const ModelClient *client, const Message *message)
{
    guint bytes = (guint)message->packet.size;
    if (message->direction == DIRECTION_UP)
        return exceeds(client, LIMIT_AP_FRAME, bytes) || exceeds(client, LIMIT_AP_ROUNDS, client->round_trips);
    return exceeds(client, LIMIT_RADIUS_DOWN, bytes) ||
           (client->latest[DIRECTION_DOWN].header.code == EAP_SUCCESS && supplicant_has_given_up(client));
}

static void access_point_on_packet(Node *node, const Message *message, gint64 now_ns)
{
    ModelClient *client = message->client->state;
    if (message->tag != client->round_trips)
        return;
    if (message->direction == DIRECTION_UP) {
        client->round_trips++;
        client->transmissions = 0;
        client->retransmit_ns = 0;
    } else {
        g_queue_remove(node->state, client);
    }
    if (access_point_drops(client, message))
        model_client_end(client, now_ns);
    else if (!client->was_forgotten)
        send_latest(client, node, message->direction, message->tag, handle(client, node, ROLE_AP, 0));
}

/* Sets the retransmission timer, unless one runs out sooner. Nearly every request is answered in time, and a timer for
 * each would fill the simulator's queue. */
static void access_point_set_timer(Node *node, ModelClient *client, gint64 due_ns)
{
    if (client->timer_ns && client->timer_ns <= due_ns)
        return;
    client->timer_ns = due_ns;
    simulator_set_timer(client->simulation->simulator, node, &(Message){client->node}, due_ns);
}

/* With too many RADIUS requests open it forgets the oldest. */
static void access_point_on_sent(Node *node, const Message *message, gint64 now_ns)
{
    ModelClient *client = message->client->state;
    if (message->direction == DIRECTION_UP) {
        GQueue *open = node->state;
        guint most = client->network->parties.most_open[ROLE_AP];
        g_queue_push_tail(open, client);
        if (most > 0 && open->length > most)
            ((ModelClient *)g_queue_pop_head(open))->was_forgotten = TRUE;
        return;
    }
    gint64 wait_ns = client->timers.retransmit_waits_s[client->transmissions++] * NS_PER_S;
    client->retransmit_ns = wait_ns > 0 ? now_ns + wait_ns : 0;
    if (client->retransmit_ns)
        access_point_set_timer(node, client, client->retransmit_ns);
}

static void access_point_on_timer(Node *node, const Message *timer, gint64 now_ns)
{
    ModelClient *client = timer->client->state;
    if (now_ns != client->timer_ns)
        return;
    client->timer_ns = 0;
    if (client->retransmit_ns == now_ns)
        send_latest(client, node, DIRECTION_DOWN, client->round_trips, now_ns);
    else if (client->retransmit_ns > now_ns)
        access_point_set_timer(node, client, client->retransmit_ns);
}

const Actor access_point_actor = {
    .on_packet = access_point_on_packet, .on_timer = access_point_on_timer, .on_sent = access_point_on_sent};

/* Returns FALSE where the server holds too many. A session counts for a while after its end. */
static gboolean server_open_session(Simulation *simulation, const Parties *parties, gint64 now_ns)
{
    const GArray *ends = simulation->session_ends_ns;
    guint most = parties->most_open[ROLE_SERVER];
    gint64 hold_ns = software_count(&parties->roles[ROLE_SERVER], "session_hold_s") * NS_PER_S;
    while (simulation->sessions_released < ends->len &&
           g_array_index(ends, gint64, simulation->sessions_released) + hold_ns <= now_ns)
        simulation->sessions_released++;
    if (most > 0 && simulation->sessions_opened - simulation->sessions_released >= most)
        return FALSE;
    simulation->sessions_opened++;
    return TRUE;
}

static void write_verdict(ModelClient *client, EapCode code, Failure failure)
{
    client->failure = failure;
    client->latest[DIRECTION_DOWN] = (EapPacket){{code, (guint8)(client->round_trips - 1)}};
}

/* Writes the answer to a response, and returns the work for it. Of too long a flight, the server sends the start. */
static gint64 server_answer(ModelClient *client)
{
    const Script *script = client->script;
    const Parties *parties = &client->network->parties;
    guint most_sent = parties->limits[LIMIT_SERVER_SENDS] ? parties->limits[LIMIT_SERVER_SENDS] : G_MAXUINT;
    guint bytes = current_turn(client)->bytes, message_bytes = 0;
    gboolean is_receiving = script_direction(client->turn) == DIRECTION_UP;
    gboolean overflows = is_receiving ? exceeds(client, LIMIT_SERVER_TAKES, bytes) : client->has_overflowed;
    Limit limit = client->offset == bytes && !overflows ? find_message_limit(client, &message_bytes) : LIMIT_NONE;
    gint64 work_ns = 0;
    if (limit != LIMIT_NONE) {
        write_verdict(client, EAP_FAILURE, limits_explain(parties, limit, message_bytes, "", NULL));
    } else if (is_receiving ? overflows : client->offset == MIN(bytes, most_sent)) {
        write_verdict(client, EAP_FAILURE, (Failure){0});
    } else if (is_receiving && client->offset < bytes) {
        write_empty(client, DIRECTION_DOWN, 0);
    } else {
        work_ns = is_receiving ? begin_turn(client, client->turn + 1, ROLE_SERVER) : 0;
        if (client->turn + 1 == script->turns->len)
            write_verdict(client, script->refusal.id ? EAP_FAILURE : EAP_SUCCESS, script->refusal);
        else
            write_fragment(client, DIRECTION_DOWN, MIN(current_turn(client)->bytes, most_sent));
    }
    return work_ns;
}

static void server_on_packet(Node *node, const Message *request, gint64 now_ns)
{
    ModelClient *client = request->client->state;
    const Parties *parties = &client->network->parties;
    gint64 work_ns = 0;
    if (exceeds(client, LIMIT_RADIUS_UP, (guint)request->packet.size)) {
        model_client_end(client, now_ns);
        return;
    }
    if (!client->session_ns && !server_open_session(node->state, parties, now_ns)) {
        g_queue_remove(request->client->hop_up->ends[DIRECTION_UP]->state, client);
        client->failure =
            (Failure){FAILURE_REJECTED,
                      intern_printf("%s's server holds %s sessions at most, and rejects further clients.",
                                    parties->roles[ROLE_SERVER].name, units_grouped(parties->most_open[ROLE_SERVER])),
                      "Use FreeRADIUS, with a max_sessions above the number of clients.", BY_SERVER};
        model_client_end(client, now_ns);
        return;
    }
    if (!client->session_ns) {
        client->session_ns = now_ns;
        write_empty(client, DIRECTION_DOWN, EAP_TLS_START);
    } else if (timers_server_has_expired(parties, now_ns - client->session_ns)) {
        write_verdict(client, EAP_FAILURE, limits_explain_timer(parties, ROLE_SERVER));
    } else {
        work_ns = server_answer(client);
    }
    if (exceeds(client, LIMIT_SERVER_ROUNDS, client->round_trips))
        write_verdict(client, EAP_FAILURE, client->failure);
    send_latest(client, node, DIRECTION_DOWN, client->round_trips, handle(client, node, ROLE_SERVER, work_ns));
}

const Actor server_actor = {.on_packet = server_on_packet};
