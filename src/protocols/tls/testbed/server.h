/* The TLS server. It answers a connection's first bytes over HTTP/1.0, "GET /N" with N bytes, and closes. */
#pragma once

#include <openssl/ssl.h>

#include "testbed/shared_results.h"

enum { SERVER_MOST_PAYLOAD_BYTES = 1 << 30 };

typedef struct {
    SSL_CTX *context;
    int listener;           /* several processes may share it */
    gint64 timeout_ns;      /* a connection that is idle for this long is closed */
    SharedResults *results; /* or NULL */
} ServerSettings;

/* Serves until an interrupt. */
MUST_USE gboolean server_run(const ServerSettings *settings, GError **error);
