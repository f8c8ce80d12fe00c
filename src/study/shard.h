/* --shard I/N: one machine's share of a study. The shares follow from the study alone, so no machine needs to know of
 * the others. docs/machines.md has the rule. */
#pragma once

#include "study/job_list.h"

/* Leaves only the jobs of the shard `text`, as "2/4", in `list`, and names it in the provenance. `experiments` is
 * the study's array of Options. */
MUST_USE gboolean shard_apply(JobList *list, const char *text, const GPtrArray *experiments, GError **error);
