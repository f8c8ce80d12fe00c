/* What a live RADIUS server negotiates, the risks in that, and whether its chain gets through. */
#pragma once

#include "commands/output.h"
#include "protocols/eap/load/target.h"
#include "study/runner.h"

typedef struct {
    OutputSettings output;
    TargetSettings target;
    const char *method; /* NULL for the first that fits */
    const GArray *kems; /* of Value; empty for all */
    gint64 pace_ns;
} ProbeSettings;

/* Returns an object with "probe", "answers" and "certificates". `results` gets the findings, and check's cells. */
json_t *probe_run(RunContext *context, const ProbeSettings *settings, Results *results, ProgressReport report,
                  gpointer data, GError **error);

/* Takes what probe_run gives. */
void probe_table_print(const json_t *fields, GString *out);

int command_probe(RunContext *context, const ProbeSettings *settings, GError **error);
