/* A run's rigs: their settings on disk, and as many of them running as the machine affords. */
#pragma once

#include "net/scratch.h"
#include "protocols/eap/testbed/wifi_testbed.h"

/* A rig's place, whether or not it is running. Cells that differ only in their network share one. */
typedef struct {
    char *folder;
    const Pki *pki;
    Parties parties;
    WifiTestbed *rig; /* NULL while it is not running */
    gboolean resumes_every_time;
} TestbedSlot;

typedef struct {
    RunContext *context;
    Scratch *scratch; /* NULL with --keep */
    Processors processors;
    GHashTable *slots; /* by the key of their cells; owns them */
    GQueue running;    /* of TestbedSlot, the last used first */
    guint most_running;
} TestbedPool;

TestbedPool *testbed_pool_new(RunContext *context, GError **error);
void testbed_pool_free(TestbedPool *pool);

/* Writes the settings, the first time. */
TestbedSlot *testbed_pool_find(TestbedPool *pool, const Cell *cell, GError **error);

/* Sees that the slot has a rig that can take another wave, and stops the longest unused to make room. */
MUST_USE gboolean testbed_pool_keep_running(TestbedPool *pool, TestbedSlot *slot, const Cell *cell, GError **error);

void testbed_pool_stop(TestbedPool *pool, TestbedSlot *slot);
