/* The kind speed: times single public-key operations through EVP. */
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

/* Returns the algorithm of a speed cell, or NULL where the catalog lacks it. */
const Algorithm *speed_find_algorithm(const Catalog *catalog, const Cell *cell);

/* Writes a device file with the medians of the results' operations, each by the provider that a handshake would use. */
MUST_USE gboolean speed_save_device(const Catalog *catalog, const Results *results, Destination *file, GError **error);
