/* The trace of TLS over TCP. */
#pragma once

#include "protocols/tls/dissector/view.h"

/* Adds a side's next bytes. The handshake succeeds at the server's first record after the client's Finished. */
void tls_stream_add(Trace *trace, TlsView *tls, const Event *event);

/* True if the stream got as far as the last Finished. */
gboolean tls_stream_finished(const TlsView *tls);

/* Returns an empty failure if the stream shows no cause. */
Failure tls_stream_explain(const Trace *trace, const TlsView *tls);

Failure tls_stream_describe_cut(const Trace *trace, Direction direction, FlightCut cut, const char *ending);
