/* Puts a side's bytes in order: TCP's segments, QUIC's CRYPTO frames, DTLS's fragments. What comes before its turn
 * waits in the flow's pieces, up to a bound; past that, the gap before it is given up. */
#pragma once

#include "capture/flows.h"

/* Gets the next bytes, and how many after them were not seen. The flow's next_sequences already stands past both,
 * and may be moved on. */
typedef void (*OrderSink)(Flow *flow, Direction direction, gint64 time_ns, Cursor bytes, gsize missing_bytes);

typedef struct {
    gint64 time_ns;
    guint32 offset;
    guint length; /* as sent */
    Cursor bytes; /* as captured */
} Span;

/* How far an offset lies after the next one that is due. Offsets wrap. */
gint32 order_lead(const Flow *flow, Direction direction, guint32 offset);

/* Whether all of it has come before. */
gboolean order_is_repeat(const Flow *flow, Direction direction, Span span);

void order_add(Flow *flow, Direction direction, Span span, OrderSink sink);

/* Hands over all that waits, past any gaps. */
void order_flush(Flow *flow, Direction direction, OrderSink sink);
