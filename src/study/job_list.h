/* A plan is the jobs of one run, checked and without repeats. Making it starts nothing and writes nothing. */
#pragma once

#include "study/matrix.h"

typedef struct {
    Lab *lab;
    GArray *jobs;     /* of Job */
    const char *part; /* what tells a shard or a generator from a whole run of its cells, or NULL; interned */
} Plan;

/* `whole` has the options of the whole run, and `experiments` is an array of Request. */
Plan *plan_new(const Request *whole, const GPtrArray *experiments, GError **error);
void plan_free(Plan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Plan, plan_free)

/* Equal for plans of the same cells, counts, user's certificates and part. Databases hold it, so it may never change
 * for a plan that an earlier release could make. */
char *plan_digest(const Plan *plan);

/* The same without the certificates. */
char *plan_digest_cells(const Plan *plan);

const Engine *plan_engine(const Job *job);
