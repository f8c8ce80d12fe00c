/* What a capture shows: each authentication with its figures and the cause of its failure, then findings on them all.
 */
#pragma once

#include "capture/flows.h"
#include "engine/run_context.h"
#include "record/results.h"

typedef struct Analysis Analysis;

/* To stop the reading, it sets the error and returns FALSE. */
typedef gboolean (*ObservationSink)(const Observation *observation, gpointer data, GError **error);

typedef struct {
    CaptureTotals capture;
    guint64 authentications;
    guint64 completed;
    Conclusion conclusion; /* its findings have one of each kind, with a count and the first case; they name nobody */
} AnalysisTotals;

/* `paths` ends with NULL. `sink` may be NULL. */
Analysis *analyze_capture(RunContext *context, const char *const *paths, ObservationSink sink, gpointer data,
                          GError **error);
void analysis_free(Analysis *analysis);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Analysis, analysis_free)

const AnalysisTotals *analysis_totals(const Analysis *analysis);

/* Adds the summary of a cell as forecast_cell makes it, modelled with the capture's commonest method and its median
 * fragment sizes and delays, and a finding that states them. */
MUST_USE gboolean analysis_what_if(const Analysis *analysis, Cell cell, Results *results, GError **error);
