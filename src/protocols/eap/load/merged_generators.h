/* Merges the cells of load generators that started together into one. docs/machines.md has the method. */
#pragma once

#include "store/store.h"

/* Replaces such summaries, from index `first` on, with merged ones at the end, in runs of their own. Where cells could
 * not be merged, or only in part, a finding says so. Call it before results_finish. */
MUST_USE gboolean generators_merge(Results *results, guint first, GError **error);
