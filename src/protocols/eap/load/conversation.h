/* One authentication over RADIUS, as an access point with its supplicant holds it (RFC 3579). It does no I/O. */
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

Conversation *conversation_new(const Target *target, const SupplicantSettings *plan, guint station, gint64 began_ns);
void conversation_free(Conversation *conversation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Conversation, conversation_free)

/* Writes the next request, and gives its authenticator. FALSE where that cannot be sent, which ends it. */
MUST_USE gboolean conversation_ask(Conversation *conversation, guint8 id,
                                   guint8 authenticator[RADIUS_AUTHENTICATOR_BYTES]);

/* Takes the verified reply to that request. It then has ended, or has more to ask. */
void conversation_hear(Conversation *conversation, Cursor packet, const Radius *reply);

/* Ends it. `stall` is the failure, unless the packets show a cause. */
void conversation_fail(Conversation *conversation, Failure stall);

/* For a server whose hello in this version of TLS lacks renegotiation_info. */
Failure conversation_legacy_failure(guint16 version);

/* Of its key exchange, interned; NULL where it has none. */
const char *conversation_group_name(const Conversation *conversation, const Catalog *catalog);

/* Of one that has ended. The client's time is what was not spent waiting, so it includes the generator's queue. */
Sample conversation_sample(const Conversation *conversation, const Catalog *catalog);
