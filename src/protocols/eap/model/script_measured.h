/* Scripts from real handshakes in memory, with this machine's CPU times. */
#pragma once

#include "engine/run_context.h"
#include "protocols/eap/model/script.h"

/* An array of a few Script, in which both ends have verified each other. */
GPtrArray *script_measure(const RunContext *context, const Cell *cell, const Pki *pki, const Implementation *dialect,
                          GError **error);
