/* A tls cell's settings: which go together, and what follows from them. */
#pragma once

#include "engine/run_context.h"

enum { TLS_MOST_CLIENTS = 10000 };

/* As Engine.complete. */
MUST_USE gboolean tls_complete(RunContext *context, Cell *cell, GError **error);
