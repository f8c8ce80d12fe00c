/* TCP segments to sessions: each side's bytes in order, from the ClientHello as far as the TLS handshake goes. What the
 * two say before that in the clear, as with STARTTLS or a proxy, is the prelude. */
#include "capture/order.h"
#include "protocols/tls/dissector/stream.h"

enum { MOST_GAP_BYTES = 1 << 20, MOST_PRELUDE_BYTES = 1 << 16 };
enum { CLIENT_HELLO = 1, SERVER_HELLO = 2 };

typedef struct {
    gboolean is_in_tls;
    gboolean is_foreign; /* no handshake is waited for any more */
    gsize prelude_bytes;
    gboolean has_connected; /* the client's SYN was seen */
    gboolean was_answered;  /* the client's segments show that the server has sent some */

    /* The other side's last acknowledgement, and the sequence number of its own FIN or RST; 0 before any. */
    guint32 acknowledged[DIRECTION_COUNT];
    guint32 ends[DIRECTION_COUNT];
    guint64 points[DIRECTION_COUNT]; /* where each side's data was first seen; another point may cut it otherwise */
    gboolean has_single_syn[DIRECTION_COUNT]; /* so that point does not show this side's packets twice */
    gboolean is_closed;
    gboolean is_reset;
    Direction close_direction;
} Connection;

/* Any segment is tried, encrypted ones too, so all that is fixed in a hello's start is checked where it was seen. */
static gboolean starts_hello(Cursor bytes, guint8 type)
{
    bytes.overrun = FALSE;
    if (cursor_u8(&bytes) != TLS_HANDSHAKE)
        return FALSE;
    guint16 record_version = cursor_u16(&bytes), record_bytes = cursor_u16(&bytes);
    if (record_version < SSL_3_0 || record_version > TLS_1_3 || record_bytes > TLS_MOST_RECORD_BYTES ||
        cursor_u8(&bytes) != type)
        return FALSE;
    guint32 hello_bytes = cursor_number(&bytes, 3);
    guint8 major_version = cursor_u8(&bytes);
    return bytes.overrun || record_bytes < 5 || (hello_bytes <= G_MAXUINT16 && major_version == SSL_3_0 >> 8);
}

static gboolean has_prefix(Cursor bytes, const char *prefix, gsize size)
{
    return bytes.size >= size && memcmp(bytes.data, prefix, size) == 0;
}

/* The length of a header that TLS may follow within one segment, since its sender waits for no answer: those of the
 * PROXY protocol, and HTTP's CONNECT with its reply. 0 where there is none. */
static gsize measure_proxy_header(Cursor bytes)
{
    static const char binary_start[12] = "\r\n\r\n\0\r\nQUIT\n";
    static const char *const texts[][2] = {{"PROXY ", "\r\n"}, {"CONNECT ", "\r\n\r\n"}, {"HTTP/1.", "\r\n\r\n"}};
    if (has_prefix(bytes, binary_start, sizeof binary_start)) {
        Cursor rest = cursor_over(bytes.data, bytes.size);
        cursor_take(&rest, sizeof binary_start + 2); /* with the command and the address family */
        cursor_vector(&rest, 2);
        return bytes.size - rest.size;
    }
    for (gsize i = 0; i < G_N_ELEMENTS(texts); i++) {
        const guint8 *end = has_prefix(bytes, texts[i][0], strlen(texts[i][0]))
                                ? memmem(bytes.data, bytes.size, texts[i][1], strlen(texts[i][1]))
                                : NULL;
        if (end)
            return (gsize)(end - bytes.data) + strlen(texts[i][1]);
    }
    return 0;
}

static void add_bytes(EapTrace *trace, gint64 time_ns, Direction direction, Cursor bytes, gsize missing_bytes)
{
    tls_stream_add(&trace->base, &trace->tls,
                   &(Event){time_ns, PLACE_AP_AIR, direction, bytes, .missing_bytes = (guint)missing_bytes});
}

static void deliver(Session *session, Direction direction, gint64 time_ns, Cursor bytes, gsize missing_bytes)
{
    Connection *connection = session->state;
    EapTrace *trace = &session->authentication.trace;
    if (!connection->is_in_tls) {
        connection->prelude_bytes += bytes.size + missing_bytes;
        connection->is_foreign |= connection->prelude_bytes > MOST_PRELUDE_BYTES;
        return;
    }
    if (direction == DIRECTION_DOWN && connection->prelude_bytes > 0 && trace->base.bytes[direction] == 0)
        cursor_take(&bytes, measure_proxy_header(bytes));
    if (bytes.size + missing_bytes > 0)
        add_bytes(trace, time_ns, direction, bytes, missing_bytes);
}

static gboolean is_near(gint64 ahead)
{
    return ahead > 0 && ahead <= MOST_GAP_BYTES;
}

/* The last segments may have been missed, which only a later sequence or acknowledgement number shows. */
static void note_missed_end(Session *session, Direction direction)
{
    const Connection *connection = session->state;
    guint32 end = connection->ends[direction], acknowledged = connection->acknowledged[direction];
    gint64 ahead = end ? order_lead(session, direction, end) : 0;
    if (!end && acknowledged)
        ahead = (gint64)order_lead(session, direction, acknowledged) - 1; /* that may be a FIN's */
    if (session->is_synchronised[direction] && is_near(ahead))
        deliver(session, direction, session->authentication.trace.base.last_ns, cursor_over(NULL, 0), (gsize)ahead);
}

void tcp_session_flush(Session *session)
{
    const Connection *connection = session->state;
    EapTrace *trace = &session->authentication.trace;
    if (!connection->is_in_tls || connection->is_foreign)
        return;
    order_flush(session, DIRECTION_DOWN, deliver);
    order_flush(session, DIRECTION_UP, deliver);
    for (Direction direction = 0; direction < DIRECTION_COUNT; direction++)
        note_missed_end(session, direction);
    if (!session->is_synchronised[DIRECTION_UP]) {
        trace->base.gaps |= GAP_DIRECTION;
        trace->base.bytes[DIRECTION_UP] = 1; /* at least: the server answered a hello */
    }
    if (!session->is_synchronised[DIRECTION_DOWN] && connection->was_answered)
        trace->base.gaps |= GAP_DIRECTION;
    if (connection->is_closed)
        trace_close(&trace->base, connection->close_direction, connection->is_reset);
}

/* After a prelude the handshake is timed from its ClientHello, and what the capture missed of the prelude is no gap. */
static void start_tls(Sessions *sessions, Session *session, guint32 hello_sequence)
{
    Connection *connection = session->state;
    EapTrace *trace = &session->authentication.trace;
    connection->is_in_tls = TRUE;
    connection->prelude_bytes += order_lead(session, DIRECTION_UP, hello_sequence) != 0;
    if (connection->prelude_bytes == 0)
        return;
    guint32 acknowledged = connection->acknowledged[DIRECTION_DOWN];
    if (acknowledged && is_near(order_lead(session, DIRECTION_DOWN, acknowledged)))
        session->next_sequences[DIRECTION_DOWN] = acknowledged;
    session->next_sequences[DIRECTION_UP] = hello_sequence;
    session->authentication.first_frame = sessions->totals->frames;
    *trace = eap_trace_new(trace->vantage);
    add_bytes(trace, sessions->now_ns, DIRECTION_UP, cursor_over(NULL, 0), 0);
}

/* The offset of a ClientHello in a client's segment, or -1. */
static gssize find_client_hello(Cursor payload)
{
    gsize offset = cursor_take(&payload, measure_proxy_header(payload)).size;
    return starts_hello(payload, CLIENT_HELLO) ? (gssize)offset : -1;
}

static void add_payload(Sessions *sessions, Session *session, Direction direction, const Segment *tcp)
{
    Connection *connection = session->state;
    Span span = {sessions->now_ns, tcp->sequence + ((tcp->flags & TCP_SYN) != 0), tcp->length, tcp->payload};
    gint32 ahead = order_lead(session, direction, span.offset);
    if (ahead > MOST_GAP_BYTES)
        return;
    if (connection->points[direction] == 0)
        connection->points[direction] = sessions->point;
    gssize hello_offset = !connection->is_in_tls && direction == DIRECTION_UP ? find_client_hello(span.bytes) : -1;
    if (hello_offset >= 0)
        start_tls(sessions, session, span.offset + (guint32)hello_offset);
    else if (!connection->is_in_tls && direction == DIRECTION_DOWN && starts_hello(span.bytes, SERVER_HELLO))
        start_tls(sessions, session, session->next_sequences[DIRECTION_UP]); /* the ClientHello's start was missed */
    else if (connection->is_in_tls)
        session->authentication.trace.base.retransmissions +=
            ahead < 0 && sessions->point == connection->points[direction];
    order_add(session, direction, span, deliver);
}

static void note_acknowledgement(Connection *connection, Direction direction, const Segment *tcp)
{
    guint32 *last = &connection->acknowledged[direction_opposite(direction)];
    if (!(tcp->flags & TCP_ACK))
        return;
    if (direction == DIRECTION_UP)
        connection->was_answered |= connection->has_connected || (*last && *last != tcp->acknowledged);
    *last = tcp->acknowledged;
}

static void note_close(Session *session, Direction direction, const Segment *tcp)
{
    Connection *connection = session->state;
    if (!session->has_closed[direction])
        connection->ends[direction] = tcp->sequence + tcp->length;
    session->has_closed[direction] = TRUE;
    if (connection->is_closed)
        return;
    connection->is_closed = TRUE;
    connection->is_reset = (tcp->flags & TCP_RST) != 0;
    connection->close_direction = direction;
    /* Where nothing before it is missing, the trace must know at once: an alert in answer is then only an effect. */
    if (connection->is_in_tls && order_lead(session, direction, connection->ends[direction]) == 0)
        trace_close(&session->authentication.trace.base, direction, connection->is_reset);
}

static Key connection_key(const IpPacket *ip, const Segment *tcp, Direction direction)
{
    return key_between(KEY_CONNECTION, key_ports(tcp, direction), ip, direction);
}

static Session *start(Sessions *sessions, const IpPacket *ip, const Segment *tcp, Direction direction)
{
    Session *session = sessions_start(sessions, TRANSPORT_TCP);
    Connection *connection = session->state = g_new0(Connection, 1);
    sessions_name(sessions, session, KEY_CONNECTION, connection_key(ip, tcp, direction));
    IpPacket from_client = *ip;
    if (direction == DIRECTION_DOWN) {
        memcpy(from_client.from, ip->to, IP_ADDRESS_BYTES);
        memcpy(from_client.to, ip->from, IP_ADDRESS_BYTES);
    }
    session_note_hosts(session, &from_client);
    session->first_sequence = tcp->sequence;
    connection->has_connected = (tcp->flags & TCP_SYN) != 0;
    connection->is_in_tls = direction == DIRECTION_DOWN;
    return session;
}

/* A ServerHello starts a session too, for a capture of one direction. */
static Session *find_session(Sessions *sessions, const IpPacket *ip, const Segment *tcp, Direction *direction)
{
    gboolean connects = (tcp->flags & (TCP_SYN | TCP_ACK)) == TCP_SYN;
    Session *session = sessions_find(sessions, connection_key(ip, tcp, *direction = DIRECTION_UP));
    if (session && connects && tcp->sequence != session->first_sequence)
        sessions_forget(sessions, g_steal_pointer(&session));
    /* Its client is in the capture after all, which began after the ClientHello or has it out of order. */
    if (session && !session->has_ended && !session->is_synchronised[DIRECTION_UP]) {
        ((Connection *)session->state)->is_foreign = TRUE;
        sessions_forget(sessions, g_steal_pointer(&session));
    }
    if (session || connects || find_client_hello(tcp->payload) >= 0)
        return session ? session : start(sessions, ip, tcp, *direction);
    session = sessions_find(sessions, connection_key(ip, tcp, *direction = DIRECTION_DOWN));
    return session || !starts_hello(tcp->payload, SERVER_HELLO) ? session : start(sessions, ip, tcp, *direction);
}

static void add_segment(Sessions *sessions, const IpPacket *ip, const Segment *tcp)
{
    if (tcp->length == 0 && !(tcp->flags & (TCP_SYN | TCP_FIN | TCP_RST)))
        return;
    Direction direction;
    Session *session = find_session(sessions, ip, tcp, &direction);
    if (!session || session->has_ended)
        return;
    Connection *connection = session->state;
    if (!session->is_synchronised[direction])
        session->next_sequences[direction] = tcp->sequence + ((tcp->flags & TCP_SYN) != 0);
    session->is_synchronised[direction] = TRUE;
    note_acknowledgement(connection, direction, tcp);
    connection->has_single_syn[direction] |= (tcp->flags & TCP_SYN) != 0;
    if (tcp->flags & TCP_SYN)
        add_bytes(&session->authentication.trace, sessions->now_ns, direction, cursor_over(NULL, 0), 0);
    if (tcp->length > 0)
        add_payload(sessions, session, direction, tcp);
    if (connection->is_foreign) {
        sessions_forget(sessions, session);
        return;
    }
    if (tcp->flags & (TCP_FIN | TCP_RST))
        note_close(session, direction, tcp);
    sessions_touch(sessions, session);
    if ((tcp->flags & TCP_RST) || (session->has_closed[DIRECTION_UP] && session->has_closed[DIRECTION_DOWN]))
        sessions_end(sessions, session, ENDING_CLOSED);
}

/* Without an IP id, a fast retransmission equals a copy, and on a LAN it comes as soon. But a point that shows a side's
 * packets twice does so with its SYN too. */
static gboolean is_retransmission(Sessions *sessions, const IpPacket *ip, const Segment *tcp)
{
    for (Direction direction = 0; direction < DIRECTION_COUNT; direction++) {
        Session *session = sessions_find(sessions, connection_key(ip, tcp, direction));
        if (!session)
            continue;
        Connection *connection = session->state;
        connection->has_single_syn[direction] &= !(tcp->flags & TCP_SYN);
        return connection->has_single_syn[direction];
    }
    return FALSE;
}

gboolean tcp_sessions_add(Sessions *sessions, const IpPacket *ip, const Segment *tcp, Duplicate duplicate)
{
    gboolean is_new = duplicate == DUPLICATE_NONE ||
                      (duplicate == DUPLICATE_SAME_POINT && ip->id == 0 && is_retransmission(sessions, ip, tcp));
    if (is_new)
        add_segment(sessions, ip, tcp);
    return is_new;
}
