/* The client's end of a method. It sends inner messages only after the server's chain has been verified. */
#pragma once

#include "protocols/eap/methods/mschap.h"

typedef struct {
    Account account;
    guint peap_version;
    SSL *tunnel;
    Mschap mschap;
    gboolean has_spoken;
    gboolean is_satisfied; /* the server is fully authenticated, so an EAP-Success can be accepted */
} EapPeer;

/* Makes the context send the same ClientHello as wpa_supplicant. */
void eap_peer_prepare(SSL_CTX *context);

/* `session` is one to resume, or NULL. */
EapPeer eap_peer_new(SSL_CTX *context, SSL_SESSION *session, const Account *account, guint peap_version);
void eap_peer_clear(EapPeer *peer);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(EapPeer, eap_peer_clear)

/* The first `flight` is the server's empty Start. Never returns STEP_SUCCEEDED: only the server decides that. */
Step eap_peer_step(EapPeer *peer, Cursor flight, GByteArray *answer);
