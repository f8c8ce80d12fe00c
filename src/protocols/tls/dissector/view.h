/* Follows both sides of a TLS handshake in a TlsView, whether TCP, EAP, DTLS or QUIC carries it. */
#pragma once

#include "protocols/tls/wire/tls.h"
#include "trace/trace.h"

/* Where a flight stopped before its end. Only a carrier that states a flight's length can find it short of that. */
typedef enum { CUT_NONE, CUT_SHORT_OF_LENGTH, CUT_IN_RECORD, CUT_IN_MESSAGE, CUT_BETWEEN_MESSAGES } FlightCut;

/* Adds a side's next bytes of records. `missing_bytes` were sent after them but not seen. */
void tls_view_add(TlsView *view, Direction direction, Cursor bytes, gsize missing_bytes);

/* Frees the unfinished messages that its readers hold. */
void tls_view_clear(TlsView *view);

/* Returns where a side's flight would be cut if that side sent nothing more. */
FlightCut tls_view_find_cut(const TlsView *view, Direction direction);

/* Returns the version and whether the session was resumed, without the names of algorithms. */
Negotiated tls_view_negotiated(const TlsView *view);
