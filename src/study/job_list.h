/* A plan is the jobs of one run, checked and without repeats. Making it starts nothing and writes nothing. */
#pragma once

#include "study/matrix.h"

typedef struct {
    RunContext *context;
    GArray *jobs; /* of Job */
} JobList;

/* `whole` has the options of the whole run, and `experiments` is an array of Request. */
JobList *job_list_new(const Options *whole, const GPtrArray *experiments, GError **error);
void job_list_free(JobList *list);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(JobList, job_list_free)

/* Equal for plans of the same cells, counts, user's certificates and part. Databases hold it, so it may never change
 * for a plan that an earlier release could make. */
char *job_list_digest(const JobList *list);

/* The same without the certificates. */
char *job_list_digest_cells(const JobList *list);
