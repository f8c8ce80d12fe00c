/* One attempt of a TLS client: it connects, shakes hands, sends a request and reads the response. */
#pragma once

#include "protocols/tls/testbed/delayed_write.h"
#include "testbed/shared_results.h"

/* What the attempts of one process share. */
typedef struct {
    SSL_CTX *context;
    const Catalog *catalog;
    const char *server_name; /* to ask for, or NULL */
    gsize payload_bytes;
    const char *request;

    gboolean resumes;
    GQueue tickets;     /* of SSL_SESSION, unused */
    SSL_SESSION *spare; /* offered again when there is no unused one */

    X509 *known_leaf; /* saves naming the same key for each attempt */
    const char *known_sig;
} TlsClient;

/* AttemptResult.own */
typedef struct {
    guint16 version; /* 0 until the ServerHello */
    guint16 group;
    gboolean resumed;
    char sig[48];
} TlsResult;

static inline TlsResult *tls_result(const AttemptResult *result)
{
    return result->own;
}

typedef enum { ATTEMPT_CONNECT, ATTEMPT_HANDSHAKE, ATTEMPT_REQUEST, ATTEMPT_RESPONSE, ATTEMPT_BODY } AttemptPhase;

typedef struct {
    Connection connection;
    AttemptResult *entry;
    AttemptPhase phase;
    gint64 cpu_ns;
    gsize body_bytes;
    gboolean is_http; /* so the server will close */
    DelayedWrite delayed;
} ClientAttempt;

/* Goes on until it would block. Returns FALSE once the attempt has completed or failed. */
gboolean client_attempt_advance(TlsClient *client, ClientAttempt *attempt);

void client_attempt_time_out(ClientAttempt *attempt, gint64 timeout_ns);

/* Closes TLS, and completes the result. */
void client_attempt_finish(TlsClient *client, ClientAttempt *attempt);
