/* What a run records about itself and the machine. */
#pragma once

#include "engine/run_context.h"

/* Adds to the run's provenance. `words` is the command line after the program's name, or NULL. */
void provenance_record(RunContext *context, char **words, guint32 seed);

/* Now, in ISO 8601 and UTC. */
json_t *provenance_now(void);
