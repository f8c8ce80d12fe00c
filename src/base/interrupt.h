/* Ctrl-C, SIGTERM and SIGHUP during a run: the run ends at its next step, and keeps what it has. */
#pragma once

#include "base/error.h"

/* From now on those signals set a flag and interrupt system calls. A second one ends the process. */
void interrupt_catch(void);

/* FALSE, with an error, once one has come. */
MUST_USE gboolean interrupt_check(GError **error);
