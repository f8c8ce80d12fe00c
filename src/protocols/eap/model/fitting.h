/* Fits the model to this machine. The fit is kept in the user's cache, so that repeated commands agree. */
#pragma once

#include <glib.h>
#include <jansson.h>

#include "engine/run_context.h"

/* How this machine's speed compares with that of the machine that the model's tables were made on. Each scale
 * multiplies times, so a slower machine has larger ones. */
typedef struct {
    const char *source;    /* "probes" or "calibration"; NULL where nothing was fitted. Interned */
    double handling_scale; /* of the daemons' times for a round trip */
    double work_scale;     /* of its other times */
    double crypto_scale;   /* of data/costs.csv */
    gboolean is_disturbed; /* other work had the processors during the probes */
} Fit;

#define FIT_NONE ((Fit){NULL, 1, 1, 1})

/* Puts this machine's fit into the run's provenance, unless that has one. */
void fitting_ensure(RunContext *context);

/* Replaces the provenance's fit. */
void fitting_set(RunContext *context, Fit fit);

/* Returns whether `number` is within the range of a Fit's scales. */
gboolean fitting_is_scale(double number);

/* Returns the provenance's fit, or FIT_NONE. */
Fit fitting_get(const RunContext *context);

/* As Engine.resume. */
void fitting_resume(RunContext *context, const json_t *stored);
