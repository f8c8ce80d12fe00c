/* Will these certificate chains get through? From public certificates alone, by the model. */
#pragma once

#include "commands/check/verdict.h"
#include "options/options.h"

/* Adds a cell for each combination that the request for `check` names. `certificates` gets each one's sizes. */
MUST_USE gboolean check_run(RunContext *context, const Options *options, Results *results, json_t *certificates,
                            GError **error);

/* The same for chains that a live server sent or was sent, arrays of CertificateFacts. Nothing is added to them.
 * Without the client's, it is taken to be like the server's. */
MUST_USE gboolean check_chains(RunContext *context, const Options *options, GArray *const chains[SIDE_COUNT],
                               Results *results, GError **error);
