/* pqtoll exec: runs a program on pqtoll's OpenSSL, provider and daemons. */
#pragma once

#include "engine/run_context.h"

/* `words` are the program and its arguments. Returns only if it cannot be run. */
int command_exec(RunContext *context, char **words, GError **error);
