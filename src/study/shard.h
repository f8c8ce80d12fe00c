/* --shard I/N: one machine's share of a plan. The shares follow from the study alone, so no machine needs to know of
 * the others. docs/machines.md has the rule. */
#pragma once

#include "study/job_list.h"

/* Where the request asks for a shard: leaves only its jobs in the plan, and names it in the provenance. */
MUST_USE gboolean shard_apply(JobList *list, const Options *whole, const GPtrArray *experiments, GError **error);
