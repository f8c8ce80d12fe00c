/* The speed engine: single operations through EVP. */
#pragma once

#include "base/destination.h"
#include "engine/scenario.h"
#include "record/results.h"

/* Indexes into Cell.own. */
enum { AXIS_ALGORITHM, AXIS_OPERATION, AXIS_IMPLEMENTATION };

extern const CellType speed_cell_type;
extern const Scenario speed_scenario;
extern const Section speed_section;
extern const Engine speed_engine;

/* Adds a copy of `blank` for each of the algorithm's operations in each provider that has it. */
MUST_USE gboolean speed_add_cells(const RunContext *context, const Algorithm *algorithm, Cell blank, GArray *cells,
                                  GError **error);

/* Writes a device file with the medians of the results' operations, each by the provider that a handshake would use. */
MUST_USE gboolean speed_save_device(const Catalog *catalog, const Results *results, Destination *file, GError **error);
