/* The parts of an analysis. For this folder only. */
#pragma once

#include "assess/analysis/analysis.h"

/* Every row of the limits table, each as the only party that has limits. */
typedef struct {
    GArray *parties;
    GHashTable *explained; /* of Failure, by limit and amount: wording one is slow, and a broken network repeats it */
} Suspects;

Suspects suspects_new(const Table *limits);
void suspects_clear(Suspects *suspects);

/* Empty where the authentication succeeded. */
Failure analyze_cause(Suspects *suspects, Authentication *seen);

/* The titles of the programs that would stop an exchange of so many round trips, or NULL. */
const char *analyze_who_stops(const Suspects *suspects, guint round_trips);

typedef struct {
    Finding first;
    guint64 frame;
    guint64 count;
} Occurrence;

/* `tallies` is an array of Occurrence, one for each id. */
void analyze_tally(GArray *tallies, const Suspects *suspects, const Observation *observation);
void analyze_report(const GArray *tallies, const AnalysisTotals *totals, GArray *findings);

/* What one authentication shows of its network. A fragment size is 0 where no flight was split. */
typedef struct {
    guint8 method;
    Fragmenter fragmenters[DIRECTION_COUNT];
    gint64 turns_ns[DIRECTION_COUNT];

    /* The client's turn as a fixed time and the time of its bytes, which on a slow radio is most of it. */
    gint64 fixed_ns;
    gint64 byte_ns;

    /* Of a full handshake that completed; else UNMEASURED. */
    gint64 round_trips;
    gint64 total_ns;
    gint64 server_flight_bytes;
    guint16 group;
} Profile;

/* Adds the trace's Profile to the array, if it has one and the array has room. */
void analyze_profile(GArray *profiles, const Trace *trace, const Sample *sample);

struct Analysis {
    Lab *lab;
    ObservationSink sink;
    gpointer data;
    AnalysisTotals totals;
    Suspects suspects;
    GArray *tallies;
    GArray *profiles;
    GHashTable *groups; /* by code point */
    GString *offered;
    GString *key_shares;
};
