/* The testbed's RADIUS server on its own, in a new network namespace that the caller moves into. */
#pragma once

#include "net/scratch.h"
#include "protocols/eap/load/target.h"
#include "protocols/eap/testbed/wifi_testbed.h"

/* The limits of a server's configuration, which are met whatever the cryptography. */
typedef enum { SERVER_MAX_REQUESTS, SERVER_MAX_SESSIONS, SERVER_MAX_QUEUE, SERVER_LIMIT_COUNT } ServerLimit;

typedef struct {
    Scratch *scratch;
    char *folder;
    WifiTestbed *testbed;
    Child *child;
    Target *target;
    guint cores;
    guint complaints; /* a bit for each ServerLimit that its log has named; the caller may clear them */
} OwnServer;

/* `settings` gives the fragment size and the times; the rest is chosen here. */
OwnServer *own_server_start(RunContext *context, const Cell *cell, const TargetSettings *settings,
                            const Processors *processors, GError **error);
void own_server_free(OwnServer *own_server);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OwnServer, own_server_free)

/* Reads the server's log, which must be done often. FALSE where the server has ended. */
MUST_USE gboolean own_server_check(OwnServer *own_server, GError **error);

/* The requests so far that did not fit the server's socket buffer. */
guint own_server_count_drops(const OwnServer *own_server);
