/* An observation's values, by their paths in the JSON and CSV of its cell. */
#pragma once

#include <glib.h>

#include "capture/flows.h"

typedef struct {
    gboolean has_figures; /* the text form needs only the identities */
    gboolean has_identities;
    Fields fields;    /* of the current cell; every cell has the same paths, those of all dissectors */
    GPtrArray *texts; /* owns the texts that were made for that cell */
} ObservationFields;

/* Replaces the values in `row` with the observation's. */
void observation_fields_put(ObservationFields *row, const Observation *observation);

/* The total time by side of the capture point. A part that this point cannot set apart is UNMEASURED. */
typedef struct {
    gint64 client_side_ns, ap_ns, server_side_ns;
} TimeSplit;

TimeSplit observation_split_time(const Observation *observation);
