/* The parts of an analysis. For this folder only. */
#pragma once

#include "commands/analyze/analysis.h"
#include "commands/analyze/fragments.h"
#include "commands/analyze/offers.h"
#include "commands/analyze/profile.h"

/* Every row of the limits table, each as the only party that has limits. */
typedef struct {
    GArray *parties;
    GHashTable *explained; /* of Failure, by limit and amount: wording one is slow, and a broken network repeats it */
} Suspects;

Suspects suspects_new(const Software *software);
void suspects_clear(Suspects *suspects);

/* Empty where the authentication succeeded. */
Failure analyze_cause(Suspects *suspects, const Authentication *seen);

/* The titles of the programs that would stop an exchange of so many round trips, or NULL. */
const char *analyze_who_stops(const Suspects *suspects, guint round_trips);

typedef struct {
    Finding first;
    guint64 frame;
    guint64 count;
    FailedBy by;
} Occurrence;

/* `tallies` is an array of Occurrence, one for each id. */
void analyze_tally(GArray *tallies, const Suspects *suspects, const Observation *observation);
void analyze_report(const GArray *tallies, const FragmentAdvice *advice, const AnalysisTotals *totals,
                    GArray *findings);

struct Analysis {
    RunContext *context;
    ObservationSink sink;
    gpointer data;
    AnalysisTotals totals;
    Suspects suspects;
    GArray *tallies;
    GArray *profiles;
    OfferNames *names;
    FragmentAdvice fragment_advice;
};
