/* What a live RADIUS server negotiates, the risks in that, and whether its chain gets through. */
#pragma once

#include "record/results.h"
#include "study/runner.h"

/* Gives an object with "probe", "answers" and "certificates". `results` gets the findings, and check's cells. */
json_t *probe_run(RunContext *context, const Options *options, Results *results, ProgressReport report, gpointer data,
                  GError **error);
