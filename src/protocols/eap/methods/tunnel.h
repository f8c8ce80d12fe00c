/* A TLS connection in memory. */
#pragma once

#include "protocols/eap/methods/method.h"

SSL *tunnel_new(SSL_CTX *context);

/* Ends it without an alert, as EAP does, so that its session can be resumed. */
void tunnel_free(SSL *tunnel);

/* Takes a flight, moves the handshake on, and appends the application data in it. FALSE where TLS fails. */
MUST_USE gboolean tunnel_receive(SSL *tunnel, Cursor flight, GByteArray *plain);

/* Appends the next flight: any pending handshake messages, then `plain`, encrypted. */
void tunnel_send(SSL *tunnel, const GByteArray *plain, GByteArray *flight);

/* RFC 9427 section 2.4: what TTLS derives in place of a challenge. FALSE where TLS fails. */
MUST_USE gboolean tunnel_derive_challenge(SSL *tunnel, guint8 *challenge, gsize size);
