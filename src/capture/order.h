/* Puts a side's bytes in order: TCP's segments, QUIC's CRYPTO frames, DTLS's fragments. What comes before its turn
 * waits in the session's pieces, up to a bound; past that, the gap before it is given up. For this folder only. */
#pragma once

#include "capture/sessions.h"

/* Gets the next bytes, and how many after them were not seen. The session's next_sequences already stands past both,
 * and may be moved on. */
typedef void (*OrderSink)(Session *session, Direction direction, gint64 time_ns, Cursor bytes, gsize missing_bytes);

typedef struct {
    gint64 time_ns;
    guint32 offset;
    guint length; /* as sent */
    Cursor bytes; /* as captured */
} Span;

/* How far an offset lies after the next one that is due. Offsets wrap. */
gint32 order_lead(const Session *session, Direction direction, guint32 offset);

/* Whether all of it has come before. */
gboolean order_is_repeat(const Session *session, Direction direction, Span span);

void order_add(Session *session, Direction direction, Span span, OrderSink sink);

/* Hands over all that waits, past any gaps. */
void order_flush(Session *session, Direction direction, OrderSink sink);
