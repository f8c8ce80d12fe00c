/* The RADIUS client: it carries many conversations over as many sockets as they need, retransmits as RFC 5080 says,
 * and accepts only replies that verify. It has one thread, and works only within client_turn. */
#pragma once

#include "protocols/eap/load/conversation.h"
#include "protocols/eap/load/counts.h"

/* With a quarter of the 256 identifiers in use, each stays free for long before it is used again, and all open replies
 * fit Linux's default socket buffer. */
enum { CLIENT_CONVERSATIONS_PER_PORT = 64 };

typedef struct {
    const Target *target;
    GPtrArray *ports;
    GSequence *waiting; /* by the time at which each is due */
    GQueue ended;       /* of Conversation, for the caller to take and free */
    GByteArray *packet;
    guint open;
    guint64 counts[COUNT_KINDS];
    gint64 turn_ns;           /* when the current client_turn stopped waiting for packets */
    gint64 idle_ns;           /* spent waiting for packets */
    gint64 heard_ns;          /* when the last reply verified; 0 before any */
    const char *radsec_group; /* of the connection that carried that reply, as OpenSSL names it; interned */
} Client;

Client *client_new(const Target *target);
void client_free(Client *client);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Client, client_free)

/* Takes the conversation over, and sends its first request. */
MUST_USE gboolean client_start(Client *client, Conversation *conversation, GError **error);

/* Handles replies and timers that are due. If there are none it waits, at most until the given time. */
void client_turn(Client *client, gint64 until_ns);

/* Runs one conversation to its end, on a client that has no other. The caller owns it. */
Conversation *client_converse(Client *client, const SupplicantSettings *supplicant_settings, GError **error);
