/* QUIC datagrams to sessions. The hellos are in Initial packets; of all later packets only the types are seen. */
#include "protocols/quic/wire.h"

#include "capture/order.h"
#include "capture/udp.h"

enum { MOST_HELLO_STREAM_BYTES = 1 << 18 };

typedef struct {
    guint8 bytes[QUIC_MOST_ID_BYTES];
    guint8 size;
} Id;

typedef struct {
    guint32 version;
    Id first_id; /* the destination of the client's first packet */
    Id keyed_id; /* the same, or what a Retry put in its place */
    QuicKeys keys[DIRECTION_COUNT];
    guint8 id_bytes[DIRECTION_COUNT]; /* in the 1-RTT packets that go this way */
    gboolean was_answered;            /* the client's packets show that the server has sent some */
    gboolean is_cut;                  /* a snap length has hidden packets */
    gboolean client_is_done;          /* it has sent a 1-RTT packet, whose keys follow from the server's Finished */
    gint64 asked_ns;                  /* when the client last sent before the server's first answer */
    gint64 answered_ns;               /* when the server's latest flight began */
    gint64 cycle_ns; /* from asked_ns to the client's next datagram: a round trip, wherever the capture is taken */
} Connection;

static Id id_from(Cursor bytes)
{
    Id id = {.size = (guint8)bytes.size};
    memcpy(id.bytes, bytes.data, bytes.size);
    return id;
}

static Cursor cursor_over_id(const Id *id)
{
    return cursor_over(id->bytes, id->size);
}

static gboolean is_id(const Id *id, Cursor bytes)
{
    return id->size == bytes.size && memcmp(id->bytes, bytes.data, bytes.size) == 0;
}

static Key ports_key(const IpPacket *ip, const Segment *udp, Direction direction)
{
    return key_between(KEY_CONNECTION, (guint64)TRANSPORT_QUIC << 32 | key_ports(udp, direction), ip, direction);
}

/* Several connections may share their ports. `owner` is the direction in which the id's owner sends. */
static Key id_key(Key ports, Direction owner, Cursor id)
{
    return key_with(key_with(ports, cursor_over(owner == DIRECTION_UP ? "c" : "s", 1)), id);
}

static void deliver(Session *session, Direction direction, gint64 time_ns, Cursor bytes, gsize missing_bytes)
{
    (void)time_ns;
    EapTrace *trace = &session->authentication.trace;
    tls_reader_feed_messages(&trace->tls.readers[direction], &trace->tls, direction, bytes);
    if (missing_bytes > 0) {
        trace->base.gaps |= GAP_CONTENT;
        tls_reader_skip(&trace->tls.readers[direction], &trace->tls, direction, G_MAXSIZE);
    }
}

void quic_session_flush(Session *session)
{
    const Connection *connection = session->state;
    EapTrace *trace = &session->authentication.trace;
    for (Direction direction = 0; direction < DIRECTION_COUNT; direction++) {
        order_flush(session, direction, deliver);
        /* The hello's end is missing, though the handshake went on. */
        if (trace->tls.readers[direction].message && connection->client_is_done)
            deliver(session, direction, 0, cursor_over(NULL, 0), 1);
    }
    trace->tls.client_hello = TRUE;
    if (trace->base.bytes[DIRECTION_DOWN] == 0 && connection->was_answered)
        trace->base.gaps |= GAP_DIRECTION;
    else if (connection->client_is_done && !trace->tls.version)
        trace->base.gaps |= GAP_CONTENT;
}

static void refuse(EapTrace *trace, Direction direction, gint alert)
{
    if (alert >= 0)
        udp_note_alert(trace, direction, alert);
    else
        trace_close(&trace->base, direction, FALSE);
    trace->base.outcome = OUTCOME_FAILURE;
}

static void add_frames(Session *session, Direction direction, Cursor frames)
{
    Connection *connection = session->state;
    for (QuicFrame frame; quic_read_frame(&frames, &frame);) {
        Span span = {0, (guint32)frame.offset, (guint)frame.data.size, frame.data};
        connection->was_answered |= frame.type == QUIC_ACK;
        if (frame.type == QUIC_CRYPTO && frame.offset < MOST_HELLO_STREAM_BYTES &&
            !order_is_repeat(session, direction, span))
            order_add(session, direction, span, deliver);
        if (frame.type == QUIC_CONNECTION_CLOSE)
            refuse(&session->authentication.trace, direction, frame.alert);
    }
}

/* RFC 9000 section 17.2.5.2: after a Retry the client names another destination, adds the token, and keeps its hello.
 */
static gboolean follows_retry(const Session *session, const QuicPacket *packet)
{
    const Connection *connection = session->state;
    return !session->has_ended && packet->has_token && !session->is_synchronised[DIRECTION_DOWN] &&
           is_id(&connection->first_id, cursor_over_id(&connection->keyed_id));
}

static void add_initial(Session *session, Direction direction, const QuicPacket *packet)
{
    Connection *connection = session->state;
    g_autoptr(GByteArray) frames = g_byte_array_new();
    if (quic_open_initial(&connection->keys[direction], cursor_over_id(&connection->keyed_id), direction, packet,
                          frames))
        add_frames(session, direction, cursor_over_array(frames));
}

static void add_packet(Session *session, Direction direction, const QuicPacket *packet, gboolean is_first)
{
    Connection *connection = session->state;
    EapTrace *trace = &session->authentication.trace;
    gboolean is_first_answer = direction == DIRECTION_DOWN && !session->is_synchronised[direction];
    connection->was_answered |= packet->type == QUIC_HANDSHAKE;
    if (packet->type == QUIC_INITIAL) {
        session->is_synchronised[direction] = TRUE;
        add_initial(session, direction, packet);
    } else if (packet->type == QUIC_VERSION_NEGOTIATION) {
        /* RFC 9000 section 6.2 says when the client heeds it. */
        if (is_first_answer && !quic_lists_version(packet, connection->version))
            refuse(trace, direction, -1);
    } else if (packet->type == QUIC_1_RTT && direction == DIRECTION_UP) {
        connection->client_is_done |= connection->was_answered;
    } else if (packet->type == QUIC_1_RTT && is_first && connection->client_is_done && !connection->is_cut) {
        /* RFC 9000 section 10.2.3: a server that refuses the client's flight says so in a Handshake packet too. */
        trace->base.outcome = OUTCOME_SUCCESS;
    }
}

/* The client acknowledges a flight while it still comes in, so not each change of direction is a round trip. */
static void count_round_trip(Connection *connection, EapTrace *trace, Direction direction, gint64 now_ns)
{
    if (direction == DIRECTION_UP && trace->base.round_trips == 0)
        connection->asked_ns = now_ns;
    else if (direction == DIRECTION_UP && connection->cycle_ns == 0)
        connection->cycle_ns = now_ns - connection->asked_ns;
    if (direction == DIRECTION_UP || trace->base.last_direction != DIRECTION_UP || connection->client_is_done ||
        now_ns - connection->answered_ns < connection->cycle_ns / 2)
        return;
    trace->base.round_trips++;
    connection->answered_ns = now_ns;
}

static void add_datagram(Sessions *sessions, Session *session, Direction direction, const Segment *udp)
{
    Connection *connection = session->state;
    EapTrace *trace = &session->authentication.trace;
    count_round_trip(connection, trace, direction, sessions->now_ns);
    trace_add(&trace->base, &(Event){sessions->now_ns, PLACE_AP_AIR, direction, .missing_bytes = udp->length});
    Cursor rest = udp->payload;
    QuicPacket packet;
    for (guint count = 0; trace->base.outcome == OUTCOME_OPEN && quic_read_packet(&rest, &packet); count++) {
        if (packet.type != QUIC_1_RTT && udp->payload.size < udp->length) {
            connection->is_cut = TRUE;
            trace->base.gaps |= GAP_CONTENT | GAP_ROUNDS;
        }
        add_packet(session, direction, &packet, count == 0);
    }
    sessions_touch(sessions, session);
}

/* Whether it is a client's packet whose keys follow from its own destination. One that a snap length has cut cannot be
 * opened, and is taken at its word where it has no session. */
static gboolean is_opening(const Segment *udp, const QuicPacket *packet, const Session *session)
{
    g_autoptr(GByteArray) frames = g_byte_array_new();
    if (udp->payload.size < udp->length && packet->body.overrun)
        return !session && udp->length >= QUIC_LEAST_INITIAL_DATAGRAM_BYTES;
    return quic_open_initial(&(QuicKeys){0}, packet->to_id, DIRECTION_UP, packet, frames);
}

static Session *start(Sessions *sessions, const IpPacket *ip, Key ports, const QuicPacket *packet)
{
    Session *session = sessions_start(sessions, TRANSPORT_QUIC);
    Connection *connection = session->state = g_new0(Connection, 1);
    connection->version = packet->version;
    connection->first_id = connection->keyed_id = id_from(packet->to_id);
    connection->id_bytes[DIRECTION_DOWN] = (guint8)packet->from_id.size;
    sessions_name(sessions, session, KEY_CONNECTION, ports);
    sessions_name(sessions, session, KEY_CLIENT_ID, id_key(ports, DIRECTION_UP, packet->from_id));
    session_note_hosts(session, ip);
    return session;
}

/* For what may be a client's Initial packet. `session` is that of its source id, or NULL. */
static Session *follow_initial(Sessions *sessions, Session *session, const IpPacket *ip, const Segment *udp,
                               const QuicPacket *packet)
{
    Connection *connection = session ? session->state : NULL;
    if (connection && (is_id(&connection->first_id, packet->to_id) || is_id(&connection->keyed_id, packet->to_id)) &&
        (!session->has_ended || packet->version == connection->version))
        return session;
    Key ports = ports_key(ip, udp, DIRECTION_UP);
    if (sessions_find(sessions, id_key(ports, DIRECTION_DOWN, packet->to_id)) || !is_opening(udp, packet, session))
        return session;
    if (connection && follows_retry(session, packet)) {
        connection->keyed_id = id_from(packet->to_id);
        connection->keys[DIRECTION_UP].version = connection->keys[DIRECTION_DOWN].version = 0;
        connection->was_answered = TRUE;
        return session;
    }
    if (session)
        sessions_forget(sessions, session);
    return start(sessions, ip, ports, packet);
}

/* A long header names the client's id in both directions. */
static Session *find_by_long_header(Sessions *sessions, const IpPacket *ip, const Segment *udp,
                                    const QuicPacket *packet, Direction *direction)
{
    Key ports = ports_key(ip, udp, *direction = DIRECTION_DOWN);
    Session *session = sessions_find(sessions, id_key(ports, DIRECTION_UP, packet->to_id));
    if (session && packet->type == QUIC_INITIAL) {
        ((Connection *)session->state)->id_bytes[DIRECTION_UP] = (guint8)packet->from_id.size;
        sessions_name(sessions, session, KEY_SERVER_ID, id_key(ports, DIRECTION_DOWN, packet->from_id));
    }
    if (session)
        return session;
    ports = ports_key(ip, udp, *direction = DIRECTION_UP);
    session = sessions_find(sessions, id_key(ports, DIRECTION_UP, packet->from_id));
    return packet->type == QUIC_INITIAL ? follow_initial(sessions, session, ip, udp, packet) : session;
}

/* A short header names the receiver's id, or one that was agreed on in secret: then the ports decide. */
static Session *find_by_short_header(const Sessions *sessions, const IpPacket *ip, const Segment *udp, Cursor to_id,
                                     Direction *direction)
{
    Key ports = ports_key(ip, udp, *direction = DIRECTION_UP);
    Session *latest = sessions_find(sessions, ports);
    if (!latest)
        latest = sessions_find(sessions, ports = ports_key(ip, udp, *direction = DIRECTION_DOWN));
    if (!latest)
        return NULL;
    to_id = cursor_take(&to_id, ((const Connection *)latest->state)->id_bytes[*direction]);
    Session *named = sessions_find(sessions, id_key(ports, direction_opposite(*direction), to_id));
    return named ? named : latest;
}

gboolean quic_sessions_add(Sessions *sessions, const IpPacket *ip, const Segment *udp)
{
    Cursor rest = udp->payload;
    QuicPacket first;
    Direction direction;
    if (!quic_read_packet(&rest, &first))
        return FALSE;
    Session *session = first.type == QUIC_1_RTT ? find_by_short_header(sessions, ip, udp, first.to_id, &direction)
                                                : find_by_long_header(sessions, ip, udp, &first, &direction);
    if (session && !session->has_ended)
        add_datagram(sessions, session, direction, udp);
    return session != NULL;
}
