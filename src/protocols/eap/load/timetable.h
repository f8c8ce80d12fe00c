/* --start-at TIME: when each cell's load begins. Generators that are given the same time and cells work out the same
 * timetable, and so act as one without any communication. */
#pragma once

#include "engine/scenario.h"

/* With --start-at, gives each job its own, and puts the first into the provenance. */
MUST_USE gboolean timetable_apply(const Options *whole, RunContext *context, GArray *jobs, GError **error);
