/* The speed engine: single operations through EVP. */
#pragma once

#include "engine/engine.h"

extern const Engine speed_engine;

/* Adds a copy of `blank` for each of the algorithm's operations in each provider that has it. */
MUST_USE gboolean speed_add_cells(const RunContext *context, const Algorithm *algorithm, Cell blank, GArray *cells,
                                  GError **error);
