/* Matches a bench meter's export with finished runs by time. data/meter_exports.csv has the formats. */
#pragma once

#include "record/results.h"

typedef struct {
    const char *path;
    const char *start; /* when the export's time began, as ISO 8601 or Unix seconds; or NULL */
    double volts;      /* for a file with no voltage, or NAN */
} Export;

/* Sets the meter of each run that the export overlaps, and the energy of its windows. It is an error if there is none.
 * Call it before results_finish. The file is read once, as a stream. */
MUST_USE gboolean export_overlay(const Export *export, Results *results, GError **error);
