/* A call is one attempt of a client: it connects, shakes hands, sends a request and reads the response. */
#pragma once

#include "protocols/tls/testbed/delayed_write.h"
#include "protocols/tls/testbed/ledger.h"

/* What the calls of one process share. */
typedef struct {
    SSL_CTX *context;
    const Catalog *catalog;
    const char *server_name; /* to ask for, or NULL */
    gsize payload_bytes;
    const char *request;

    gboolean resumes;
    GQueue tickets;     /* of SSL_SESSION, unused */
    SSL_SESSION *spare; /* offered again when there is no unused one */

    X509 *known_leaf; /* saves naming the same key for each call */
    const char *known_sig;
} Caller;

typedef enum { CALL_CONNECT, CALL_HANDSHAKE, CALL_REQUEST, CALL_RESPONSE, CALL_BODY } CallPhase;

typedef struct {
    Connection connection;
    Entry *entry;
    CallPhase phase;
    gint64 cpu_ns;
    gsize body_bytes;
    gboolean is_http; /* so the server will close */
    DelayedWrite hold;
} Call;

/* Goes as far as it can. FALSE once the call has completed or failed. */
gboolean call_advance(Caller *caller, Call *call);

void call_time_out(Call *call, gint64 timeout_ns);

/* Closes TLS, and completes the entry. */
void call_finish(Caller *caller, Call *call);

/* For a socket's errno. */
void call_fail_on_socket(Entry *entry, int cause);
