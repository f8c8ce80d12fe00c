/* Energy for runs that have finished: a bench meter's export, or an assumed power. */
#pragma once

#include "options/options.h"
#include "record/results.h"

/* As the request asks, if it does. Call it before results_finish. The database stays as it is. */
MUST_USE gboolean overlay_energy(const Options *options, Results *results, GError **error);
