/* The client's end of a method. It speaks only after the server's chain has been verified. */
#pragma once

#include "protocols/eap/methods/mschap.h"

typedef struct {
    Account account;
    guint peap_version;
    SSL *tunnel;
    Mschap mschap;
    gboolean has_spoken;
    gboolean is_satisfied; /* the server has proved all that it must, so an EAP-Success may be believed */
} EapPeer;

/* Makes the context say hello as wpa_supplicant does. */
void eap_peer_prepare(SSL_CTX *context);

/* `session` is one to resume, or NULL. */
EapPeer eap_peer_new(SSL_CTX *context, SSL_SESSION *session, const Account *account, guint peap_version);
void eap_peer_clear(EapPeer *peer);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(EapPeer, eap_peer_clear)

/* The first flight that it takes is the empty start. It never returns STEP_SUCCEEDED: that is the server's to say. */
Step eap_peer_step(EapPeer *peer, Cursor flight, GByteArray *answer);
