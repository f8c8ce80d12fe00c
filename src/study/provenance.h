/* What a run records about itself and the machine. */
#pragma once

#include "engine/run_context.h"

/* Adds to the lab's provenance. */
void provenance_record(RunContext *context, const Options *options, guint32 seed);

/* Now, in ISO 8601 and UTC. */
json_t *provenance_now(void);
