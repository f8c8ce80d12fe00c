/* Reads the options of load and probe that say where a RADIUS server is, and how to log in. */
#pragma once

#include "engine/engine.h"
#include "options/options.h"
#include "protocols/eap/load/target.h"

/* Without the address, the transport and the fragment size, which are axes of load. */
MUST_USE gboolean target_options_read(const Options *options, const RunContext *context, TargetSettings *settings,
                                      GError **error);

/* Gives `job` a copy of `settings`. A real server's files are read once, so that a fault shows before any cell runs. */
MUST_USE gboolean target_options_give_job(RunContext *context, const TargetSettings *settings, Job *job,
                                          GError **error);
