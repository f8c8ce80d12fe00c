/* Plays a script over a network in virtual time, packet by packet, each program stopping where the real one does. */
#pragma once

#include "protocols/eap/model/network.h"

/* What the script asks of each limit, if none stopped it. `fragments` gets the most in a flight, by Direction, or is
 * NULL. */
Demand walk_demand(const Script *script, const Network *network, guint *fragments);

/* The sample comes from the same trace and diagnosis as the testbed's. `events` is an event log to fill, or NULL. */
Sample walk_run(const RunContext *context, const Script *script, const Network *network, GRand *random, GArray *events);
