/* Results in and out of a database. What is written counts from database_commit, which also reports any failure. */
#pragma once

#include "record/event.h"
#include "record/results.h"
#include "store/database.h"

/* Both give the id. */
gint64 store_add_run(Database *database, const char *plan_digest, const json_t *provenance);
gint64 store_add_cell(Database *database, gint64 run, const Cell *cell, guint planned);

void store_set_provenance(Database *database, gint64 run, const json_t *provenance);
void store_update_cell(Database *database, gint64 cell, const json_t *details, gboolean stopped_early);
void store_add_sample(Database *database, gint64 cell, const Sample *sample);
void store_add_findings(Database *database, gint64 run, const GArray *findings);

/* Arrays of Window. Idle ones are added for cell 0, and read with every cell of their run. */
void store_add_windows(Database *database, gint64 run, gint64 cell, const GArray *windows);
GArray *store_read_windows(Database *database, gint64 run, gint64 cell);

/* Replaces the cell's trace with this array of Event. */
void store_set_trace(Database *database, gint64 cell, guint sample, const GArray *events);

typedef struct {
    gint64 cell;
    gboolean stopped_early;
    guint attempts;
    guint completed;
} CellProgress;

/* The latest run of this plan, or 0. The caller owns the provenance. */
gint64 store_find_run(Database *database, const char *plan_digest, json_t **provenance);

/* An array of CellProgress, in the order that the cells were added. */
GArray *store_read_progress(Database *database, gint64 run);

/* An array of Sample, and an event log whose packets are empty away from the access point. */
GArray *store_read_samples(Database *database, gint64 cell);
GArray *store_read_trace(Database *database, gint64 cell);

/* The cell's samples in order, without holding them. The visitor may not read samples itself. */
typedef void (*SampleVisitor)(const Sample *sample, gpointer data);
void store_visit_samples(Database *database, gint64 cell, SampleVisitor visit, gpointer data);

/* Adds one run, or all for 0, a cell at a time. The runs are numbered on from those that the results hold. */
MUST_USE gboolean store_read_results(Database *database, gint64 run, Results *results, GError **error);
