/* What follows from a TlsView, whether TCP, EAP, DTLS or QUIC carries it. */
#pragma once

#include "protocols/tls/wire/tls.h"
#include "trace/trace.h"

/* Where a flight stopped before its end. Only a carrier that states a flight's length can find it short of that. */
typedef enum { CUT_NONE, CUT_SHORT_OF_LENGTH, CUT_IN_RECORD, CUT_IN_MESSAGE, CUT_BETWEEN_MESSAGES } FlightCut;

/* Returns where a side's flight would be cut if that side sent nothing more. */
FlightCut tls_view_find_cut(const TlsView *view, Direction direction);

/* Returns the version and whether the session was resumed, without the names of algorithms. */
Negotiated tls_view_negotiated(const TlsView *view);
