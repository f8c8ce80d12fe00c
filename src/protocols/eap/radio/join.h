/* One connection to the network: association, EAP and the 4-way handshake, seen at the client, and then leaving again.
 */
#pragma once

#include "protocols/eap/dissector/trace.h"
#include "protocols/eap/radio/station.h"

typedef struct {
    EapTrace trace;
    GArray *events;
    Sample sample; /* with a failure only where it did not connect */
} Join;

void join_clear(Join *join);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Join, join_clear)

/* Replaces the contents of `join`. Fails if the network is not found, the supplicant ends or the user interrupts. */
MUST_USE gboolean join_run(Join *join, RunContext *context, const Job *job, Station *station, GError **error);
