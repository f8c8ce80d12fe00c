/* From one experiment's options to its cells: the cross product of its axes, and the baselines. An axis takes its
 * values from the list option of its name. */
#pragma once

#include "engine/scenario.h"

enum { MATRIX_MOST_CELLS = 100000 };

/* Checks that no two options exclude each other, and counts the combinations without making them. */
MUST_USE gboolean matrix_count(const Scenario *scenario, const Options *options, double *count, GError **error);

/* Returns an array of Cell, completed by the engine. It may hold one twice. */
GArray *matrix_expand(const Scenario *scenario, const Options *options, RunContext *context, const Engine *engine,
                      GError **error);
