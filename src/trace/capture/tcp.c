/* TCP segments to sessions: each side's bytes in order, as far as the TLS handshake goes. */
#include "trace/capture/sessions.h"

enum { MOST_WAITING_BYTES = 1 << 17, MOST_WAITING_SEGMENTS = 256, MOST_GAP_BYTES = 1 << 20 };

/* How far a sequence number lies after the next one that is due. */
static gint32 lead(const Session *session, Direction direction, guint32 sequence)
{
    return (gint32)(sequence - session->next_sequences[direction]);
}

/* Leaves out what has come before, and passes over a gap. */
static void deliver(Session *session, Direction direction, gint64 time_ns, guint32 sequence, guint length, Cursor bytes)
{
    Trace *trace = &session->authentication.trace;
    gint64 ahead = lead(session, direction, sequence);
    if (-ahead >= length)
        return;
    gsize missing_bytes = length - bytes.size, known_bytes = (gsize)MAX(-ahead, 0);
    missing_bytes -= known_bytes - cursor_take(&bytes, known_bytes).size;
    if (trace->sides[DIRECTION_UP].eap_bytes == 0 &&
        (direction != DIRECTION_UP || ahead > 0 || !tls_starts_handshake(bytes))) {
        session->is_foreign = TRUE;
        return;
    }
    if (ahead > 0)
        trace_add_stream(trace, time_ns, direction, cursor_over(NULL, 0), (gsize)ahead);
    trace_add_stream(trace, time_ns, direction, bytes, missing_bytes);
    session->next_sequences[direction] = sequence + length;
}

static void deliver_waiting(Session *session, Direction direction, gboolean past_gaps)
{
    while (session->pieces[direction]) {
        Piece *piece = session->pieces[direction]->data;
        if (!past_gaps && lead(session, direction, piece->offset) > 0)
            return;
        deliver(session, direction, piece->time_ns, piece->offset, piece->length,
                cursor_over(piece->bytes, piece->size));
        session->pieces[direction] = g_slist_remove(session->pieces[direction], piece);
        session->piece_bytes -= sizeof(Piece) + piece->size;
        g_free(piece);
    }
}

void tcp_session_flush(Session *session)
{
    deliver_waiting(session, DIRECTION_DOWN, TRUE);
    deliver_waiting(session, DIRECTION_UP, TRUE);
}

static gint compare_pieces(gconstpointer a, gconstpointer b)
{
    return (gint32)(((const Piece *)a)->offset - ((const Piece *)b)->offset);
}

static void add_payload(Session *session, Direction direction, gint64 time_ns, const Segment *tcp)
{
    guint32 sequence = tcp->sequence + ((tcp->flags & TCP_SYN) != 0);
    gint32 ahead = lead(session, direction, sequence);
    if (ahead > MOST_GAP_BYTES)
        return;
    if (ahead <= 0) {
        session->authentication.trace.retransmissions += ahead < 0;
        deliver(session, direction, time_ns, sequence, tcp->length, tcp->payload);
    } else {
        Piece *piece = piece_new(time_ns, sequence, tcp->length, tcp->payload);
        session->pieces[direction] = g_slist_insert_sorted(session->pieces[direction], piece, compare_pieces);
        session->piece_bytes += sizeof(Piece) + piece->size;
    }
    deliver_waiting(session, direction,
                    session->piece_bytes > MOST_WAITING_BYTES ||
                        g_slist_length(session->pieces[direction]) > MOST_WAITING_SEGMENTS);
}

static Key connection_key(const IpPacket *ip, const Segment *tcp, Direction direction)
{
    return key_between(KEY_CONNECTION, key_ports(tcp, direction), ip, direction);
}

static Session *start(Sessions *sessions, const IpPacket *ip, const Segment *tcp)
{
    Session *session = sessions_start(sessions, TRANSPORT_TCP);
    sessions_name(sessions, session, KEY_CONNECTION, connection_key(ip, tcp, DIRECTION_UP));
    session_note_hosts(session, ip);
    session->first_sequence = tcp->sequence;
    return session;
}

void tcp_sessions_add(Sessions *sessions, const IpPacket *ip, const Segment *tcp)
{
    gboolean connects = (tcp->flags & (TCP_SYN | TCP_ACK)) == TCP_SYN;
    if (tcp->length == 0 && !(tcp->flags & (TCP_SYN | TCP_FIN | TCP_RST)))
        return;
    Direction direction = DIRECTION_UP;
    Session *session = sessions_find(sessions, connection_key(ip, tcp, direction));
    if (session && connects && tcp->sequence != session->first_sequence)
        sessions_forget(sessions, g_steal_pointer(&session));
    if (!session && (connects || tls_starts_handshake(tcp->payload)))
        session = start(sessions, ip, tcp);
    if (!session)
        session = sessions_find(sessions, connection_key(ip, tcp, direction = DIRECTION_DOWN));
    if (!session || session->has_ended)
        return;
    if (!session->is_synchronised[direction])
        session->next_sequences[direction] = tcp->sequence + ((tcp->flags & TCP_SYN) != 0);
    session->is_synchronised[direction] = TRUE;
    if (tcp->flags & TCP_SYN)
        trace_add_stream(&session->authentication.trace, sessions->now_ns, direction, cursor_over(NULL, 0), 0);
    if (tcp->length > 0)
        add_payload(session, direction, sessions->now_ns, tcp);
    if (session->is_foreign) {
        sessions_forget(sessions, session);
        return;
    }
    sessions_touch(sessions, session);
    session->has_closed[direction] |= (tcp->flags & TCP_FIN) != 0;
    if ((tcp->flags & TCP_RST) || (session->has_closed[DIRECTION_UP] && session->has_closed[DIRECTION_DOWN]))
        sessions_end(sessions, session, ENDING_CLOSED);
}
