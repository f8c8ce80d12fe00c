/* What the files of an analysis share. */
#pragma once

#include "commands/analyze/analysis.h"
#include "commands/analyze/profile.h"

struct Analysis {
    RunContext *context;
    ObservationSink sink;
    gpointer data;
    AnalysisTotals totals;
    FindingCounter counter;
    GArray *profiles; /* of Profile, for --what-if */
};

/* Counts one handshake's failure, its dissector's findings and its gaps. */
void analyze_count(Observation *observation, FindingCounter *counter);

/* Fills in totals.conclusion once the capture is read. */
void analyze_conclude(Analysis *analysis, const Capture *capture);
