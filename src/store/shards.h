/* Whether some runs are all the shards of their studies. */
#pragma once

#include "store/store.h"

/* Takes an array of StoredRun. Leaves out an unfinished try at a shard that another run has finished, and names that
 * and the shards which are missing, unfinished or repeated. */
void shards_review(const GPtrArray *runs, GArray *findings);
