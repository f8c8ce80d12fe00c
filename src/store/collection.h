/* The results of several databases as one: each run once, with findings about missing shards. */
#pragma once

#include "store/store.h"

/* Adds their runs to the results, and the open databases, which the summaries borrow, to an array of Database. */
MUST_USE gboolean collection_read(const char *const *paths, const CellType *const *types, GPtrArray *databases,
                                  Results *results, GError **error);
