/* Follows TCP connections, and gives each side's bytes in order to the dissector that recognises them. What the two
 * sides say before the handshake, as with STARTTLS or a proxy, is the prelude. */
#include "capture/layers.h"
#include "capture/order.h"

enum { MOST_GAP_BYTES = 1 << 20, MOST_PRELUDE_BYTES = 1 << 16 };

typedef struct TcpConnection {
    Trace opening; /* the flow's trace until a dissector has the connection */
    guint32 first_sequence;
    gsize prelude_bytes;
    gboolean has_connected; /* the client's SYN was seen */
    gboolean was_answered;  /* the client's segments show that the server has sent some */

    /* The other side's last acknowledgement, and the sequence number of its own FIN or RST; 0 before any. */
    guint32 acknowledged[DIRECTION_COUNT];
    guint32 ends[DIRECTION_COUNT];
    guint64 points[DIRECTION_COUNT]; /* where each side's data was first seen; another point may cut it otherwise */
    gboolean has_single_syn[DIRECTION_COUNT]; /* so that point does not show this side's packets twice */
    gboolean has_closed[DIRECTION_COUNT];
    gboolean is_closed; /* by either side; the next two are of the first close */
    gboolean is_reset;
    Direction close_direction;
} TcpConnection;

static gboolean has_prefix(Cursor bytes, const char *prefix, gsize size)
{
    return bytes.size >= size && memcmp(bytes.data, prefix, size) == 0;
}

/* Returns the size of a header that a handshake may follow in the same segment, as its sender waits for no answer:
 * those of the PROXY protocol, and HTTP's CONNECT with its reply. 0 where there is none. */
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

/* Until a dissector has the connection, the only such event is a SYN, which has no bytes. */
static void add_event(Flow *flow, Direction direction, gint64 time_ns, Cursor bytes, gsize missing_bytes)
{
    Event event = {.time_ns = time_ns,
                   .place = PLACE_AP_AIR,
                   .direction = direction,
                   .packet = bytes,
                   .missing_bytes = (guint)missing_bytes};
    if (flow->trace->outcome != OUTCOME_OPEN)
        return;
    flow->trace->gaps |= !flow->trace->started && bytes.size > 0 ? GAP_START : 0;
    if (flow->dissector)
        flow->dissector->add_stream(flow->state, &event);
    else
        trace_add(flow->trace, &event);
}

static void deliver(Flow *flow, Direction direction, gint64 time_ns, Cursor bytes, gsize missing_bytes)
{
    TcpConnection *connection = flow->connection;
    if (!flow->dissector) {
        connection->prelude_bytes += bytes.size + missing_bytes;
        return;
    }
    if (direction == DIRECTION_DOWN && connection->prelude_bytes > 0 && flow->trace->bytes[direction] == 0)
        cursor_take(&bytes, measure_proxy_header(bytes));
    if (bytes.size + missing_bytes > 0)
        add_event(flow, direction, time_ns, bytes, missing_bytes);
}

static gboolean is_near(gint64 ahead)
{
    return ahead > 0 && ahead <= MOST_GAP_BYTES;
}

/* The last segments may have been missed, which only a later sequence or acknowledgement number shows. */
static void note_missed_end(Flow *flow, Direction direction)
{
    const TcpConnection *connection = flow->connection;
    guint32 end = connection->ends[direction], acknowledged = connection->acknowledged[direction];
    gint64 ahead = end ? order_lead(flow, direction, end) : 0;
    if (!end && acknowledged)
        ahead = (gint64)order_lead(flow, direction, acknowledged) - 1; /* that may be a FIN's */
    if (flow->is_synchronised[direction] && is_near(ahead))
        deliver(flow, direction, flow->trace->last_ns, cursor_over(NULL, 0), (gsize)ahead);
}

void tcp_flush(Flow *flow)
{
    const TcpConnection *connection = flow->connection;
    Trace *trace = flow->trace;
    order_flush(flow, DIRECTION_DOWN, deliver);
    order_flush(flow, DIRECTION_UP, deliver);
    for (Direction direction = 0; direction < DIRECTION_COUNT; direction++)
        note_missed_end(flow, direction);
    if (!flow->is_synchronised[DIRECTION_UP]) {
        trace->gaps |= GAP_DIRECTION;
        trace->bytes[DIRECTION_UP] = 1; /* at least: the server answered something */
    }
    if (!flow->is_synchronised[DIRECTION_DOWN] && connection->was_answered)
        trace->gaps |= GAP_DIRECTION;
    if (connection->is_closed)
        trace_close(trace, connection->close_direction, connection->is_reset);
}

/* `first_sequence` is that of the handshake's first byte from the client. After a prelude the handshake is timed from
 * the current segment, and what the capture missed of the prelude is no gap. */
static void start_handshake(Flow *flow, const FlowTable *owner, guint32 first_sequence)
{
    TcpConnection *connection = flow->connection;
    flow_attach(flow, owner);
    connection->prelude_bytes += order_lead(flow, DIRECTION_UP, first_sequence) != 0;
    if (connection->prelude_bytes == 0) {
        connection->opening.counts = flow->trace->counts;
        *flow->trace = connection->opening;
        return;
    }
    guint32 acknowledged = connection->acknowledged[DIRECTION_DOWN];
    if (acknowledged && is_near(order_lead(flow, DIRECTION_DOWN, acknowledged)))
        flow->next_sequences[DIRECTION_DOWN] = acknowledged;
    flow->next_sequences[DIRECTION_UP] = first_sequence;
    flow->first_frame = owner->capture->totals.frames;
    add_event(flow, DIRECTION_UP, owner->capture->now_ns, cursor_over(NULL, 0), 0);
}

/* Returns the table of the dissector that accepts a segment's payload as a side's first message, or NULL. */
static const FlowTable *find_owner(const Capture *capture, Cursor payload, Direction direction)
{
    if (direction == DIRECTION_UP)
        cursor_take(&payload, measure_proxy_header(payload));
    for (const FlowTable *table = capture->tables; table->dissector; table++)
        if (table->dissector->starts_stream && table->dissector->starts_stream(payload, direction))
            return table;
    return NULL;
}

static void add_payload(const Capture *capture, Flow *flow, Direction direction, const Segment *tcp)
{
    TcpConnection *connection = flow->connection;
    Span span = {capture->now_ns, tcp->sequence + ((tcp->flags & TCP_SYN) != 0), tcp->length, tcp->payload};
    gint32 ahead = order_lead(flow, direction, span.offset);
    if (ahead > MOST_GAP_BYTES)
        return;
    if (connection->points[direction] == 0)
        connection->points[direction] = capture->frame.point;
    const FlowTable *owner = flow->dissector ? NULL : find_owner(capture, span.bytes, direction);
    if (owner && direction == DIRECTION_UP)
        start_handshake(flow, owner, span.offset + (guint32)measure_proxy_header(span.bytes));
    else if (owner)
        start_handshake(flow, owner, flow->next_sequences[DIRECTION_UP]);
    else if (flow->dissector)
        flow->trace->retransmissions += ahead < 0 && capture->frame.point == connection->points[direction];
    order_add(flow, direction, span, deliver);
}

static void note_acknowledgement(TcpConnection *connection, Direction direction, const Segment *tcp)
{
    guint32 *last = &connection->acknowledged[direction_opposite(direction)];
    if (!(tcp->flags & TCP_ACK))
        return;
    if (direction == DIRECTION_UP)
        connection->was_answered |= connection->has_connected || (*last && *last != tcp->acknowledged);
    *last = tcp->acknowledged;
}

static void note_close(Flow *flow, Direction direction, const Segment *tcp)
{
    TcpConnection *connection = flow->connection;
    if (!connection->has_closed[direction])
        connection->ends[direction] = tcp->sequence + tcp->length;
    connection->has_closed[direction] = TRUE;
    if (connection->is_closed)
        return;
    connection->is_closed = TRUE;
    connection->is_reset = (tcp->flags & TCP_RST) != 0;
    connection->close_direction = direction;
    /* Where nothing before it is missing, the trace must know at once: an error in answer is then only an effect. */
    if (flow->dissector && order_lead(flow, direction, connection->ends[direction]) == 0)
        trace_close(flow->trace, direction, connection->is_reset);
}

static Flow *start(Capture *capture, const IpPacket *ip, const Segment *tcp, Direction direction)
{
    Flow *flow = flow_start(capture->tcp);
    flow->connection = heap_new(TcpConnection, .opening = trace_new(0), .first_sequence = tcp->sequence,
                                .has_connected = (tcp->flags & TCP_SYN) != 0);
    flow->trace = &flow->connection->opening;
    flow_set_key(flow, 0, key_of_connection(ip, tcp, direction));
    flow_set_hosts(flow, ip, direction);
    return flow;
}

/* Returns the flow for a segment if that comes from the connection's client. Starts one at a SYN. */
static Flow *find_from_client(Capture *capture, const IpPacket *ip, const Segment *tcp)
{
    gboolean connects = (tcp->flags & (TCP_SYN | TCP_ACK)) == TCP_SYN;
    Flow *flow = flow_find(capture->tcp, key_of_connection(ip, tcp, DIRECTION_UP));
    if (flow && connects && tcp->sequence != flow->connection->first_sequence)
        flow_forget(g_steal_pointer(&flow));
    /* The flow began with the server's answer, but the capture has both directions after all: it began after the
     * client's first message, or has that out of order. */
    if (flow && !flow->has_ended && !flow->is_synchronised[DIRECTION_UP] && !flow->dissector->is_symmetric) {
        flow->is_hidden = TRUE;
        flow_forget(g_steal_pointer(&flow));
    }
    return !flow && connects ? start(capture, ip, tcp, DIRECTION_UP) : flow;
}

/* Without a SYN, a side's first message starts a flow. The server's does too, for a capture of one direction. */
static Flow *find_flow(Capture *capture, const IpPacket *ip, const Segment *tcp, Direction *direction)
{
    *direction = DIRECTION_UP;
    Flow *flow = find_from_client(capture, ip, tcp);
    const FlowTable *owner = flow ? NULL : find_owner(capture, tcp->payload, DIRECTION_UP);
    if (flow || (owner && !owner->dissector->is_symmetric))
        return flow ? flow : start(capture, ip, tcp, DIRECTION_UP);
    *direction = DIRECTION_DOWN;
    flow = flow_find(capture->tcp, key_of_connection(ip, tcp, DIRECTION_DOWN));
    if (flow)
        return flow;
    if (owner && tcp->to_port <= tcp->from_port)
        return start(capture, ip, tcp, *direction = DIRECTION_UP);
    owner = find_owner(capture, tcp->payload, DIRECTION_DOWN);
    if (!owner)
        return NULL;
    flow = start(capture, ip, tcp, DIRECTION_DOWN);
    flow_attach(flow, owner);
    return flow;
}

static void add_segment(Capture *capture, const IpPacket *ip, const Segment *tcp)
{
    if (tcp->length == 0 && !(tcp->flags & (TCP_SYN | TCP_FIN | TCP_RST)))
        return;
    Direction direction;
    Flow *flow = find_flow(capture, ip, tcp, &direction);
    if (!flow || flow->has_ended)
        return;
    TcpConnection *connection = flow->connection;
    if (!flow->is_synchronised[direction])
        flow->next_sequences[direction] = tcp->sequence + ((tcp->flags & TCP_SYN) != 0);
    flow->is_synchronised[direction] = TRUE;
    note_acknowledgement(connection, direction, tcp);
    connection->has_single_syn[direction] |= (tcp->flags & TCP_SYN) != 0;
    if (tcp->flags & TCP_SYN)
        add_event(flow, direction, capture->now_ns, cursor_over(NULL, 0), 0);
    if (tcp->length > 0)
        add_payload(capture, flow, direction, tcp);
    if (!flow->dissector && connection->prelude_bytes > MOST_PRELUDE_BYTES) {
        flow_forget(flow);
        return;
    }
    if (tcp->flags & (TCP_FIN | TCP_RST))
        note_close(flow, direction, tcp);
    flow_touch(flow);
    if ((tcp->flags & TCP_RST) || (connection->has_closed[DIRECTION_UP] && connection->has_closed[DIRECTION_DOWN]))
        flow_end(flow, ENDING_CLOSED);
}

/* Without an IP id, a fast retransmission equals a copy, and on a LAN it comes as soon. But a point that shows a side's
 * packets twice does so with its SYN too. */
static gboolean is_retransmission(Capture *capture, const IpPacket *ip, const Segment *tcp)
{
    for (Direction direction = 0; direction < DIRECTION_COUNT; direction++) {
        Flow *flow = flow_find(capture->tcp, key_of_connection(ip, tcp, direction));
        if (!flow)
            continue;
        TcpConnection *connection = flow->connection;
        connection->has_single_syn[direction] &= !(tcp->flags & TCP_SYN);
        return connection->has_single_syn[direction];
    }
    return FALSE;
}

gboolean tcp_add(Capture *capture, const IpPacket *ip, const Segment *tcp, Duplicate duplicate)
{
    gboolean is_new = duplicate == DUPLICATE_NONE ||
                      (duplicate == DUPLICATE_SAME_POINT && ip->id == 0 && is_retransmission(capture, ip, tcp));
    if (is_new)
        add_segment(capture, ip, tcp);
    return is_new;
}
