/* A wave of clients in virtual time. Each does what a walk does alone, but waits its turn at the channel, the access
 * point and the server. */
#pragma once

#include "protocols/eap/model/network.h"

typedef struct Rush Rush;

/* The clients take turns at the scripts, an array of Script. The cell and the network are borrowed. */
Rush *rush_new(const RunContext *context, const Cell *cell, const GPtrArray *scripts, const Network *network);
void rush_free(Rush *rush);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rush, rush_free)

/* Runs a wave, and gives how long it took. Events are kept for the first `logged` clients. */
gint64 rush_run(Rush *rush, GRand *random, guint logged);

/* A client's sample in the last wave. Its start is counted from the wave's. */
Sample rush_sample(const Rush *rush, guint number);

/* Its event log, or NULL. */
const GArray *rush_events(const Rush *rush, guint number);
