/* --calibration: fits the model's daemons to the machine that a database's testbed runs came from. */
#pragma once

#include <glib.h>

#include "engine/run_context.h"

/* With --calibration, puts that fit into the run's provenance. */
MUST_USE gboolean calibration_apply(const Options *whole, RunContext *context, GError **error);
