/* The dissector of TLS over TCP, and the parts that dissectors of other carriers of TLS share with it. */
#pragma once

#include "capture/flows.h"
#include "protocols/tls/dissector/offers.h"
#include "protocols/tls/dissector/view.h"

extern const Dissector tls_dissector;

/* The start of a flow's state. */
typedef struct {
    Trace base;
    TlsView tls;
} TlsTrace;

/* The start of a dissector's shared state. */
typedef struct {
    OfferNames *names; /* made on first use */
} TlsShared;

/* For a Dissector whose states start with those two. */
gsize tls_held_bytes(const Flow *flow);
void tls_clear(Flow *flow);
void tls_clear_shared(void *shared);
void tls_put_fields(const Observation *observation, Fields *fields);

/* Fills in what was offered and negotiated. */
void tls_describe(Observation *observation);

/* The same for a carrier whose connection goes on with data after the handshake. */
void tls_describe_connection(Observation *observation);

/* For a flow that just stopped, where `party` had to send next. `when` is a clause like flow_describe_ending's. */
Failure tls_explain_no_verdict(const char *party, const char *when);

/* For DTLS and QUIC, whose flights cannot be followed to their ends. */
Failure tls_explain_datagrams(const Observation *observation);

/* Ends the handshake with an alert. */
void tls_note_alert(TlsTrace *trace, Direction direction, gint description);
