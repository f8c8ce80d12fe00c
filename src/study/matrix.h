/* From one experiment's request to its cells: the cross product of its axes, and the baselines. */
#pragma once

#include "engine/scenario.h"
#include "options/options.h"

enum { MATRIX_MOST_CELLS = 100000 };

/* How many combinations the axes have, without making them. */
MUST_USE gboolean matrix_count(const Scenario *scenario, const Options *options, double *count, GError **error);

/* A new array of Cell: each of `cells` with each of `values` on the axis, or as it is where there are none. */
GArray *matrix_multiply_axis(const GArray *cells, const Axis *axis, const GArray *values);

/* An array of Cell, completed by the engine. It may hold one twice. */
GArray *matrix_expand(const Scenario *scenario, const Options *options, RunContext *context, const Engine *engine,
                      GError **error);
