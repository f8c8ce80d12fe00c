/* A fit says how this machine's speed compares with that of the machine that the model's tables were made on. */
#pragma once

#include <glib.h>
#include <jansson.h>

/* A plain value. Each scale multiplies times, so a slower machine has larger ones. */
typedef struct {
    const char *source;    /* "probes" or "calibration"; NULL where nothing was fitted. Interned */
    double handling_scale; /* of the daemons' times for a round trip */
    double work_scale;     /* of its other times */
    double crypto_scale;   /* of data/costs.csv */
    gboolean is_disturbed; /* other work had the processors during the probes */
} Fit;

#define FIT_NONE ((Fit){NULL, 1, 1, 1})

json_t *fit_to_json(const Fit *fit);

/* FIT_NONE where the value is NULL, or not a fit. */
Fit fit_from_json(json_t *value);
