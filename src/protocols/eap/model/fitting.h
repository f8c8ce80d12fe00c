/* Fits the model to this machine. The fit is kept in the user's cache, so that repeated commands agree. */
#pragma once

#include "engine/run_context.h"

/* Puts this machine's fit into the run's provenance, unless that has one. */
void fitting_ensure(RunContext *context);

/* The same with a given fit, in place of any other. */
void fitting_set(RunContext *context, Fit fit);

/* Returns the provenance's fit, or FIT_NONE. */
Fit fitting_get(const RunContext *context);

/* As Engine.resume. */
void fitting_resume(RunContext *context, const json_t *stored);
