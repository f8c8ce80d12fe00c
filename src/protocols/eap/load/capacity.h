/* The search for the highest rate of arrivals that meets a 99th-percentile target. docs/load.md has the method. */
#pragma once

#include "protocols/eap/load/generator.h"

enum { CAPACITY_USUAL_STEPS = 6, CAPACITY_MOST_RUNS = 200000 };

/* The generator's cell gives the percentile and each step's duration; `most` bounds a step's clients and runs. Adds
 * "capacity" to `details`. `trial` and the sink of `most` get the step at the capacity, or else the last one tried. */
MUST_USE gboolean capacity_find(Generator *generator, Offer most, json_t *details, Trial *trial, GError **error);
