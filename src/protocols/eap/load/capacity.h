/* The search for the highest rate of arrivals that keeps a 99th percentile. docs/load.md has the method. */
#pragma once

#include "protocols/eap/load/generator.h"

enum { CAPACITY_USUAL_STEPS = 6, CAPACITY_MOST_RUNS = 200000 };

typedef struct {
    Trial trial;     /* the step at the capacity; where no rate kept the percentile, the last one tried */
    GArray *samples; /* of that step; owned */
    json_t *account; /* the capacity and every step; owned */
} Capacity;

void capacity_clear(Capacity *capacity);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Capacity, capacity_clear)

/* The generator's cell gives the percentile, each step's duration and the most clients; `runs` bounds a step too. */
MUST_USE gboolean capacity_find(Generator *generator, guint runs, const char *subject, GArray *findings,
                                Capacity *capacity, GError **error);
