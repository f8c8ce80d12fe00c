/* Reads the options of load and probe that say where a RADIUS server is, and how to log in. */
#pragma once

#include "engine/engine.h"
#include "options/options.h"
#include "protocols/eap/load/target.h"

/* Without the address, the transport and the fragment size, which are axes of load. */
MUST_USE gboolean target_options_read(const Options *options, const RunContext *context, TargetSettings *settings,
                                      GError **error);

/* Completes a job of kind load: its bounds and settings. A target's files are read once, so that a fault in them shows
 * before any cell runs. */
MUST_USE gboolean target_options_complete_job(const Options *options, RunContext *context, Job *job, GError **error);
