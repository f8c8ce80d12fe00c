/* The fields in which a capture's cells differ, by their paths in the JSON. */
#pragma once

#include "capture/flows.h"

/* Every cell has the same paths in the same order: those of all dissectors. */
typedef struct {
    gboolean has_figures;
    gboolean has_identities;
    Fields fields;
    GPtrArray *texts; /* owns the texts that were made for this cell */
} ObservationFields;

/* Lists the paths. The caller frees `texts`. */
void observation_fields_init(ObservationFields *row, gboolean has_figures, gboolean has_identities);

/* Replaces the values. */
void observation_describe(const Observation *observation, ObservationFields *row);

/* Splits the total time between the two sides of the capture point.
 * UNMEASURED for a part that the capture point cannot set apart. */
void observation_split_time(const Observation *observation, gint64 *client_side_ns, gint64 *ap_ns,
                            gint64 *server_side_ns);
