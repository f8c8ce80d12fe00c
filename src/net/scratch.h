/* A private temporary folder that goes away however pqtoll ends: a small process waits to remove it. */
#pragma once

#include "base/error.h"

typedef struct {
    char *path;
    GPid janitor;
    int lifeline; /* the janitor starts when this closes */
} Scratch;

Scratch *scratch_new(GError **error);
void scratch_free(Scratch *scratch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scratch, scratch_free)
