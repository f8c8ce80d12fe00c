#include "capture/order.h"

enum { MOST_WAITING_BYTES = 1 << 17, MOST_WAITING_PIECES = 256 };

gint32 order_lead(const Flow *flow, Direction direction, guint32 offset)
{
    return (gint32)(offset - flow->next_sequences[direction]);
}

static gboolean is_past(const Flow *flow, Direction direction, Span span)
{
    return -(gint64)order_lead(flow, direction, span.offset) >= span.length;
}

gboolean order_is_repeat(const Flow *flow, Direction direction, Span span)
{
    for (const GSList *link = flow->pieces[direction]; link; link = link->next) {
        const Piece *piece = link->data;
        if (piece->offset == span.offset && piece->length >= span.length)
            return TRUE;
    }
    return is_past(flow, direction, span);
}

/* Delivers the span without the bytes that were delivered before, and reports any gap before it. */
static void deliver(Flow *flow, Direction direction, Span span, OrderSink sink)
{
    if (is_past(flow, direction, span))
        return;
    gint64 ahead = order_lead(flow, direction, span.offset);
    gsize missing_bytes = span.length - span.bytes.size, known_bytes = (gsize)MAX(-ahead, 0);
    missing_bytes -= known_bytes - cursor_take(&span.bytes, known_bytes).size;
    if (ahead > 0) {
        flow->next_sequences[direction] = span.offset;
        sink(flow, direction, span.time_ns, cursor_over(NULL, 0), (gsize)ahead);
    }
    flow->next_sequences[direction] = span.offset + span.length;
    sink(flow, direction, span.time_ns, cursor_over(span.bytes.data, span.bytes.size), missing_bytes);
}

static void deliver_waiting(Flow *flow, Direction direction, gboolean past_gaps, OrderSink sink)
{
    while (flow->pieces[direction]) {
        Piece *piece = flow->pieces[direction]->data;
        if (!past_gaps && order_lead(flow, direction, piece->offset) > 0)
            return;
        deliver(flow, direction,
                (Span){piece->time_ns, piece->offset, piece->length, cursor_over(piece->bytes, piece->size)}, sink);
        flow->pieces[direction] = g_slist_remove(flow->pieces[direction], piece);
        flow->piece_bytes -= sizeof(Piece) + piece->size;
        g_free(piece);
    }
}

static gint compare_pieces(gconstpointer a, gconstpointer b)
{
    return (gint32)(((const Piece *)a)->offset - ((const Piece *)b)->offset);
}

void order_add(Flow *flow, Direction direction, Span span, OrderSink sink)
{
    if (order_lead(flow, direction, span.offset) <= 0) {
        deliver(flow, direction, span, sink);
    } else {
        Piece *piece = piece_new(span.time_ns, span.offset, span.length, span.bytes);
        flow->pieces[direction] = g_slist_insert_sorted(flow->pieces[direction], piece, compare_pieces);
        flow->piece_bytes += sizeof(Piece) + piece->size;
    }
    deliver_waiting(
        flow, direction,
        flow->piece_bytes > MOST_WAITING_BYTES || g_slist_length(flow->pieces[direction]) > MOST_WAITING_PIECES, sink);
}

void order_flush(Flow *flow, Direction direction, OrderSink sink)
{
    deliver_waiting(flow, direction, TRUE, sink);
}
