/* Fits the model to this machine. The fit is kept in the user's cache, so that repeated commands agree. */
#pragma once

#include "engine/run_context.h"

/* Sets the lab's fit and records it in the provenance, unless it has one. */
void fitting_ensure(RunContext *context);

/* The same with a given fit, in place of any other. */
void fitting_set(RunContext *context, Fit fit);
