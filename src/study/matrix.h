/* From one experiment's request to its cells: the cross product of its axes, and the baselines. */
#pragma once

#include "engine/scenario.h"
#include "options/options.h"

enum { MATRIX_MOST_CELLS = 100000 };

/* How many combinations the axes have, without making them. */
MUST_USE gboolean matrix_count(const Scenario *scenario, const Options *options, RunContext *context, double *count,
                               GError **error);

/* An array of Cell: this one with every combination of the axes, and no more. */
GArray *matrix_multiply(const Options *options, RunContext *context, Cell cell, GError **error);

/* An array of Cell, completed by the engine. It may hold one twice. */
GArray *matrix_expand(const Scenario *scenario, const Options *options, RunContext *context, const Engine *engine,
                      GError **error);
