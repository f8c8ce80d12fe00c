/* Results are the summaries, findings and provenance of some runs: what every output is made from. */
#pragma once

#include "record/groups.h"
#include "record/summary.h"

enum { RESULTS_MOST_SHARDS = 10000 };

typedef struct {
    GPtrArray *summaries;
    GArray *findings;
    json_t *runs;             /* an array with each run's provenance */
    json_t *runs_of_findings; /* for results_runs_of */
    gboolean has_many_hosts;
} Results;

Results *results_new(void);
void results_free(Results *results);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Results, results_free)

/* The provenance of the summary's run, or NULL. */
const json_t *results_run(const Results *results, const Summary *summary);

/* Returns the text field `name` of a run's provenance, or "unknown". Interned. */
const char *results_run_text(const json_t *run, const char *name);

/* Adds a finding about that run. Where there are several hosts, its subject names the run's. */
void results_note(Results *results, const json_t *run, Finding finding);

/* The ids of the runs that a finding was noted for; NULL where it is about the results as a whole. Borrowed. */
json_t *results_runs_of(const Results *results, const Finding *finding);

/* Once all summaries are in: pairs them with their baselines and adds the findings that follow from them. */
void results_finish(Results *results);

/* What --strict asks: no attempt failed, and no finding is high or critical. */
gboolean results_are_clean(const Results *results);

/* The names of the axes that the cells of an array of Summary disagree on, separated by spaces. Interned. */
const char *results_varying_axes(const GPtrArray *summaries);

/* The summaries that differ only in their suite, each group with its baseline first. */
Groups *results_by_conditions(const GPtrArray *summaries);

/* The ids of the findings which say that part of the results is missing. */
#define RESULTS_GAPS "missing-shards unfinished-shard absent-generator lone-generator no-overlap partial-overlap"

/* Whether `finding` is such a gap or makes figures unreliable, and so must be shown with them in every format. */
gboolean results_are_doubted_by(const Finding *finding);
