/* The options of wifi that belong to a real radio, and those that it cannot follow. */
#pragma once

#include "engine/engine.h"
#include "options/options.h"

gboolean radio_options_are_given(const Options *options);

/* Whether a real radio follows the option. The others describe the testbed or the model. */
gboolean radio_options_include(const char *name);

/* Refuses options that the engine would ignore. */
MUST_USE gboolean radio_options_check(const Options *options, const Engine *engine, GError **error);

/* Gives the job its settings, and checks the credentials and the interface before any cell runs. */
MUST_USE gboolean radio_options_complete_job(const Options *options, RunContext *context, Job *job, GError **error);
