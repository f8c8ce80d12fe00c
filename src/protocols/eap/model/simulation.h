/* EAP authentications in the simulator: clients that all start at one moment, their access points and one server. */
#pragma once

#include "protocols/eap/model/network.h"

typedef struct {
    const RunContext *context;
    const Network *network;
    Script *const *scripts; /* the clients take them in turn */
    guint script_count;
    guint first_script;
    GRand *random;
    const GPtrArray *event_logs; /* to fill, for the first clients; or NULL */
} SimulationSettings;

/* Runs until every client has succeeded or failed, and returns the time of the last packet. `samples` gets one for each
 * client, from the same trace and diagnosis as the testbed's. All times count from the start. */
gint64 simulation_run(const SimulationSettings *settings, Sample *samples);
