/* --continue: finds the stored run of a list of jobs, and checks that the same inputs are measured. */
#pragma once

#include "store/store.h"
#include "study/job_list.h"

/* Adds `inputs` to the provenance: digests of the cells, and of the user's chains, device files and providers. */
void continuation_record_inputs(JobList *list);

/* `run` gets 0 where the database has none of these cells. Otherwise the context takes that run's provenance, and
 * `seed` its seed. */
MUST_USE gboolean continuation_find(JobList *list, Database *database, gint64 *run, guint32 *seed, GError **error);
