/* The testbed's RADIUS server on its own, in a new network namespace that the caller moves into. */
#pragma once

#include "net/child.h"
#include "net/processors.h"
#include "net/scratch.h"
#include "protocols/eap/load/target.h"

/* The limits of a server's configuration, which are met whatever the cryptography. */
typedef enum { HOST_MAX_REQUESTS, HOST_MAX_SESSIONS, HOST_MAX_QUEUE, HOST_LIMIT_COUNT } HostLimit;

typedef struct {
    Scratch *scratch;
    Child *server;
    Target *target;
    guint cores;
    guint complaints; /* a bit for each HostLimit that its log has named; the caller may clear them */
} Host;

/* `settings` gives the fragment size and the times; the rest is the host's own. */
Host *host_start(RunContext *context, const Cell *cell, const TargetSettings *settings, const Processors *processors,
                 GError **error);
void host_free(Host *host);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Host, host_free)

/* Reads the server's log, which must be done often. FALSE where the server has ended. */
MUST_USE gboolean host_check(Host *host, GError **error);

/* The requests so far that did not fit the server's socket buffer. */
guint host_count_drops(const Host *host);
