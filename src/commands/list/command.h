/* pqtoll list: the algorithms, links, implementations and studies that can be named. */
#pragma once

#include "commands/output.h"
#include "engine/run_context.h"

int command_list(RunContext *context, const OutputSettings *output, GError **error);
