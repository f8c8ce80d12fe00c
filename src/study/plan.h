/* A plan is the jobs of one run, checked and without repeats. Making it starts nothing and writes nothing. */
#pragma once

#include "study/matrix.h"

typedef struct {
    Lab *lab;
    GArray *jobs; /* of Job */
} Plan;

/* `whole` has the options of the whole run, and `experiments` is an array of Request. */
Plan *plan_new(const Request *whole, const GPtrArray *experiments, GError **error);
void plan_free(Plan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Plan, plan_free)

/* Equal for plans of the same cells, counts and user's certificates. */
char *plan_digest(const Plan *plan);

const Engine *plan_engine(const Job *job);
