/* EAP authentications in the simulator: clients that all start at one moment, their access points and one server. */
#pragma once

#include "protocols/eap/model/network.h"

typedef struct Simulation Simulation;

/* All is borrowed until the simulation is freed. */
typedef struct {
    const RunContext *context;
    const Cell *cell; /* for the numbers of clients, access points and workers, and the other traffic */
    const Network *network;
    Script *const *scripts; /* the clients take them in turn */
    guint script_count;
    guint first_script;
    GRand *random;
    guint logged_clients; /* how many keep their events */
} SimulationSettings;

/* Runs until every client has succeeded or failed. */
Simulation *simulation_run(const SimulationSettings *settings);
void simulation_free(Simulation *simulation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Simulation, simulation_free)

/* From the start to the last packet. */
gint64 simulation_duration_ns(const Simulation *simulation);

/* It comes from the same trace and diagnosis as the testbed's. Its start is counted from the simulation's. */
Sample simulation_sample(const Simulation *simulation, guint number);

/* The client's event log, or NULL. */
const GArray *simulation_events(const Simulation *simulation, guint number);
