/* Handles Ctrl-C, SIGTERM and SIGHUP during a run: the run ends at its next step, and keeps its results so far. */
#pragma once

#include "base/error.h"

/* Makes those signals set a flag and interrupt system calls. A second signal ends the process. */
void interrupt_catch(void);

/* Returns FALSE, with an error, once such a signal has arrived. */
MUST_USE gboolean interrupt_check(GError **error);
