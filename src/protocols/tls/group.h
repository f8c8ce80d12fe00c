/* A user's provider may announce a group that TLS 1.3 cannot use. Such a cell fails before any engine sees it. */
#pragma once

#include "engine/run_context.h"

/* Why the cell's key exchange cannot be used; no failure where it can, or where the cell makes no handshake. */
Failure group_find_fault(RunContext *context, const Cell *cell);
