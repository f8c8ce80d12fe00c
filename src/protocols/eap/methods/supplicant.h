/* The client's end of EAP, a packet at a time (RFC 3748): Identity, Nak, fragments and keys around a method's peer. */
#pragma once

#include "protocols/eap/methods/peer.h"
#include "protocols/eap/wire/fragment.h"

enum { EAP_MSK_BYTES = 64, SUPPLICANT_MOST_FLIGHT_BYTES = 1 << 20 };

typedef enum {
    STOP_AT_VERDICT,
    STOP_AT_METHOD,      /* the first request of its type */
    STOP_AT_CERTIFICATE, /* the end of the server's flight with the certificate, so no credentials are sent */
} StopAt;

/* The pointers are borrowed. */
typedef struct {
    SSL_CTX *context;
    Account account;
    const char *identity;
    Fragmenter fragmenter;
    SSL_SESSION *session; /* one to resume, or NULL */
    StopAt stop_at;
    guint8 type; /* for STOP_AT_METHOD; 0 for the account's method */
} SupplicantSettings;

typedef struct {
    SupplicantSettings settings;
    EapPeer peer;    /* without a tunnel until the method starts */
    guint8 proposed; /* the server's first choice of method */
    GByteArray *flight;
    guint sent_bytes;      /* of its own flight */
    guint stated_bytes;    /* of the server's */
    gboolean is_sending;   /* the flight is its own */
    gboolean lacks_rest;   /* the server's last flight has ended, and the TLS handshake waits for more of it */
    gboolean lacks_method; /* the server has answered its Nak with yet another method */
    const char *complaint; /* why it failed, as the end of a sentence; interned */
} Supplicant;

Supplicant supplicant_new(const SupplicantSettings *settings);
void supplicant_clear(Supplicant *supplicant);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Supplicant, supplicant_clear)

/* Replaces `response`. STEP_SUCCEEDED says that it has come as far as `stop_at` asks, short of a verdict. After
 * STEP_FAILED there may be a last response, which holds or acknowledges a TLS alert. */
Step supplicant_step(Supplicant *supplicant, const Eap *request, GByteArray *response);

/* Returns FALSE until the server is fully authenticated. */
MUST_USE gboolean supplicant_derive_key(const Supplicant *supplicant, guint8 msk[EAP_MSK_BYTES]);
