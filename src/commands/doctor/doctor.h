/* What works on this machine. Each check tries the real thing. */
#pragma once

#include "options/options.h"

typedef struct {
    const char *name;
    gboolean works;
    Severity severity;  /* where it does not */
    const char *result; /* what was found, or the cause and the remedy; interned */
} Check;

/* An array of Check. It leaves the process in a private network namespace. */
GArray *doctor_run(RunContext *context);
