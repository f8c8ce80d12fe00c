/* From a block's ledger to its samples, and to what the user should know about the block. */
#pragma once

#include "engine/engine.h"
#include "protocols/tls/testbed/ledger.h"

MUST_USE gboolean samples_deliver(RunContext *context, const Ledger *ledger, gboolean is_spoiled, Batch *batch,
                                  GError **error);
