/* From a block's results to its samples, and to what the user should know about the block. */
#pragma once

#include "engine/engine.h"
#include "testbed/shared_results.h"

MUST_USE gboolean samples_deliver(RunContext *context, const SharedResults *results, gboolean is_spoiled, Batch *batch,
                                  GError **error);
