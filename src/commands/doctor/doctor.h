/* What works on this machine. Each check tries the real thing. */
#pragma once

#include "commands/output.h"
#include "engine/run_context.h"

typedef struct {
    const char *name;
    gboolean works;
    Severity severity;  /* where it does not */
    const char *result; /* what was found, or the cause and the remedy; interned */
} Check;

/* An array of Check. It leaves the process in a private network namespace. */
GArray *doctor_run(RunContext *context);

/* Unpacks the distribution's daemons for this user. Only a context that is opened afterwards finds them. */
MUST_USE gboolean doctor_fetch_daemons(const OutputSettings *output, GError **error);

int command_doctor(RunContext *context, const OutputSettings *output, GError **error);
