/* A run's rigs: their settings on disk, and as many of them running as the machine affords. */
#pragma once

#include "net/scratch.h"
#include "protocols/eap/testbed/rig.h"

/* A rig's place, whether or not it is running. Cells that differ only in their network share one. */
typedef struct {
    char *folder;
    const Pki *pki;
    Parties parties;
    Rig *rig; /* NULL while it is not running */
    gboolean resumes_every_time;
} Berth;

typedef struct {
    RunContext *context;
    Scratch *scratch; /* NULL with --keep */
    Processors processors;
    GHashTable *berths; /* by the key of their cells; owns them */
    GQueue running;     /* of Berth, the last used first */
    guint most_running;
} Fleet;

Fleet *fleet_new(RunContext *context, GError **error);
void fleet_free(Fleet *fleet);

/* Writes the settings, the first time. */
Berth *fleet_find(Fleet *fleet, const Cell *cell, GError **error);

/* Sees that the berth has a rig that can take another wave, and stops the longest unused to make room. */
MUST_USE gboolean fleet_keep_running(Fleet *fleet, Berth *berth, const Cell *cell, GError **error);

void fleet_stop(Fleet *fleet, Berth *berth);
