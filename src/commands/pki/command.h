/* pqtoll pki: writes certificate chains for a server and a client. */
#pragma once

#include "commands/output.h"
#include "engine/run_context.h"

typedef struct {
    OutputSettings output;
    const char *folder; /* or NULL */
    const char *sig;
    const char *ca_sig; /* NULL for `sig` */
    PkiShape shape;     /* without its algorithms */
} PkiSettings;

int command_pki(RunContext *context, const PkiSettings *settings, GError **error);
