/* Puts a side's bytes in order: TCP's segments, QUIC's CRYPTO frames, DTLS's fragments. Bytes that come out of order
 * wait in flow->pieces. If too many wait, the gap before them is skipped. */
#pragma once

#include "capture/flows.h"

/* Gets the next bytes, and the number of unseen bytes after them. flow->next_sequences already counts both, and the
 * sink may advance it further. */
typedef void (*OrderSink)(Flow *flow, Direction direction, gint64 time_ns, Cursor bytes, gsize missing_bytes);

typedef struct {
    gint64 time_ns;
    guint32 offset;
    guint length; /* as sent */
    Cursor bytes; /* as captured */
} Span;

/* Returns how far `offset` is ahead of the next expected byte; negative if it is behind. Offsets wrap. */
gint32 order_lead(const Flow *flow, Direction direction, guint32 offset);

/* True if the span's bytes were all added before. */
gboolean order_is_repeat(const Flow *flow, Direction direction, Span span);

void order_add(Flow *flow, Direction direction, Span span, OrderSink sink);

/* Delivers every waiting piece, and reports the gaps between them as missing bytes. */
void order_flush(Flow *flow, Direction direction, OrderSink sink);
