/* The fields in which a capture's cells differ, by their paths in the JSON. */
#pragma once

#include "commands/analyze/observation.h"
#include "output/row_template.h"

enum { OBSERVATION_MOST_FIELDS = 80 };

/* Every cell gives the same paths in the same order. */
typedef struct {
    guint count;
    const char *paths[OBSERVATION_MOST_FIELDS];
    Datum data[OBSERVATION_MOST_FIELDS];
    GPtrArray *texts; /* owns those that are not interned */
} ObservationFields;

/* Replaces what `fields` held. */
void observation_describe(const Observation *observation, gboolean with_figures, gboolean with_identities,
                          ObservationFields *fields);

/* A packet that leaves the capture point towards the client is answered by the client's side, and the other way round.
 * UNMEASURED for a part that the capture point cannot set apart. */
void observation_split_time(const Observation *observation, gint64 *client_side_ns, gint64 *ap_ns,
                            gint64 *server_side_ns);
