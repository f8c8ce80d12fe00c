#include "capture/order.h"

enum { MOST_WAITING_BYTES = 1 << 17, MOST_WAITING_PIECES = 256 };

gint32 order_lead(const Session *session, Direction direction, guint32 offset)
{
    return (gint32)(offset - session->next_sequences[direction]);
}

static gboolean is_past(const Session *session, Direction direction, Span span)
{
    return -(gint64)order_lead(session, direction, span.offset) >= span.length;
}

gboolean order_is_repeat(const Session *session, Direction direction, Span span)
{
    for (const GSList *link = session->pieces[direction]; link; link = link->next) {
        const Piece *piece = link->data;
        if (piece->offset == span.offset && piece->length >= span.length)
            return TRUE;
    }
    return is_past(session, direction, span);
}

/* Leaves out what has come before, and passes over a gap. */
static void deliver(Session *session, Direction direction, Span span, OrderSink sink)
{
    if (is_past(session, direction, span))
        return;
    gint64 ahead = order_lead(session, direction, span.offset);
    gsize missing_bytes = span.length - span.bytes.size, known_bytes = (gsize)MAX(-ahead, 0);
    missing_bytes -= known_bytes - cursor_take(&span.bytes, known_bytes).size;
    if (ahead > 0) {
        session->next_sequences[direction] = span.offset;
        sink(session, direction, span.time_ns, cursor_over(NULL, 0), (gsize)ahead);
    }
    session->next_sequences[direction] = span.offset + span.length;
    sink(session, direction, span.time_ns, cursor_over(span.bytes.data, span.bytes.size), missing_bytes);
}

static void deliver_waiting(Session *session, Direction direction, gboolean past_gaps, OrderSink sink)
{
    while (session->pieces[direction]) {
        Piece *piece = session->pieces[direction]->data;
        if (!past_gaps && order_lead(session, direction, piece->offset) > 0)
            return;
        deliver(session, direction,
                (Span){piece->time_ns, piece->offset, piece->length, cursor_over(piece->bytes, piece->size)}, sink);
        session->pieces[direction] = g_slist_remove(session->pieces[direction], piece);
        session->piece_bytes -= sizeof(Piece) + piece->size;
        g_free(piece);
    }
}

static gint compare_pieces(gconstpointer a, gconstpointer b)
{
    return (gint32)(((const Piece *)a)->offset - ((const Piece *)b)->offset);
}

void order_add(Session *session, Direction direction, Span span, OrderSink sink)
{
    if (order_lead(session, direction, span.offset) <= 0) {
        deliver(session, direction, span, sink);
    } else {
        Piece *piece = piece_new(span.time_ns, span.offset, span.length, span.bytes);
        session->pieces[direction] = g_slist_insert_sorted(session->pieces[direction], piece, compare_pieces);
        session->piece_bytes += sizeof(Piece) + piece->size;
    }
    deliver_waiting(session, direction,
                    session->piece_bytes > MOST_WAITING_BYTES ||
                        g_slist_length(session->pieces[direction]) > MOST_WAITING_PIECES,
                    sink);
}

void order_flush(Session *session, Direction direction, OrderSink sink)
{
    deliver_waiting(session, direction, TRUE, sink);
}
