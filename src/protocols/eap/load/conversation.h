/* One authentication over RADIUS, with pqtoll as both access point and supplicant (RFC 3579). It does no I/O. */
#pragma once

#include "protocols/eap/dissector/trace.h"
#include "protocols/eap/load/target.h"
#include "protocols/eap/wire/radius.h"

#define FAILURE_NO_SECURE_RENEGOTIATION "no-secure-renegotiation"

typedef struct {
    const Target *target;
    Supplicant supplicant;
    EapTrace trace;
    guint station;        /* makes its Calling-Station-Id */
    GByteArray *response; /* the EAP packet to send next */
    GByteArray *state;
    GByteArray *request; /* the RADIUS packet last written */

    gint64 began_ns;  /* when it was due, which may be before it was made */
    gint64 heard_ns;  /* when the last reply was taken */
    gint64 waited_ns; /* for the server and the network */
    guint challenges;
    guint retransmissions;
    gboolean has_ended;
    Failure failure;
} Conversation;

Conversation *conversation_new(const Target *target, const SupplicantSettings *supplicant_settings, guint station,
                               gint64 began_ns);
void conversation_free(Conversation *conversation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Conversation, conversation_free)

/* Writes the next request, and its authenticator. If it cannot be sent, this ends the conversation and returns FALSE.
 */
MUST_USE gboolean conversation_write_request(Conversation *conversation, guint8 id,
                                             guint8 authenticator[RADIUS_AUTHENTICATOR_BYTES]);

/* Takes the verified reply to that request. The conversation then has ended, or has another request. */
void conversation_take_reply(Conversation *conversation, Cursor packet, const Radius *reply);

/* Ends the conversation. `stall` is the failure, unless the packets show a cause. */
void conversation_fail(Conversation *conversation, Failure stall);

/* For a server whose hello in this version of TLS lacks renegotiation_info. */
Failure conversation_legacy_failure(guint16 version);

/* Returns the interned name of its key exchange, or NULL. */
const char *conversation_group_name(const Conversation *conversation, const Catalog *catalog);

/* For a conversation that has ended. The client's time is what was not spent waiting, so it includes the generator's
 * queue. */
Sample conversation_sample(const Conversation *conversation, const Catalog *catalog);
