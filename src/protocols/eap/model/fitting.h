/* Fits the model to this machine. The fit is kept in the user's cache, so that repeated commands agree. */
#pragma once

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

/* Beyond an emulated processor on a busy host. A fit with a scale this large is taken for a damaged one. */
enum { FIT_MOST_SCALE = 10000 };

#define FIT_NONE ((Fit){NULL, 1, 1, 1})

/* Puts this machine's fit into the run's provenance, unless that has one. */
void fitting_ensure(RunContext *context);

/* The same with a given fit, in place of any other. */
void fitting_set(RunContext *context, Fit fit);

/* Returns the provenance's fit, or FIT_NONE. */
Fit fitting_get(const RunContext *context);

/* As Engine.resume. */
void fitting_resume(RunContext *context, const json_t *stored);
