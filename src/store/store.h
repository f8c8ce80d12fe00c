/* Writes and reads results. A write takes effect at database_commit, which also reports any failure. */
#pragma once

#include "record/event.h"
#include "record/results.h"
#include "store/database.h"

/* Both return the new id. */
gint64 store_add_run(Database *database, const char *job_list_digest, const json_t *provenance);
gint64 store_add_cell(Database *database, gint64 run, const Cell *cell, guint planned);

void store_set_provenance(Database *database, gint64 run, const json_t *provenance);
void store_update_cell(Database *database, gint64 cell, const json_t *details, gboolean stopped_early);
void store_add_sample(Database *database, gint64 cell, const CellType *type, const Sample *sample);
void store_add_findings(Database *database, gint64 run, const GArray *findings);

/* Held samples go to a temporary file, so they neither wait for another writer nor make one wait. Commit before holding
 * the first, and write nothing else until store_add_held_samples. */
void store_hold_sample(Database *database, gint64 cell, const CellType *type, const Sample *sample);
void store_add_held_samples(Database *database);

/* Takes an array of Window. Idle ones are added for cell 0. */
void store_add_windows(Database *database, gint64 run, gint64 cell, const GArray *windows);

/* Replaces the cell's trace with this array of Event. */
void store_set_trace(Database *database, gint64 cell, guint sample, const GArray *events);

typedef struct {
    gint64 cell;
    gboolean stopped_early;
    guint attempts;
    guint completed;
    gint64 spent_ns;
} CellProgress;

/* Returns the latest run with `job_list_digest`, else the latest with the same cells and other certificates, else 0.
 * The caller owns `provenance`. */
gint64 store_find_run(Database *database, const char *job_list_digest, const char *cells_digest, json_t **provenance);

/* An array of CellProgress, in the order that the cells were added. */
GArray *store_read_progress(Database *database, gint64 run);

/* An event log whose packets are empty away from the access point. */
GArray *store_read_trace(Database *database, gint64 cell);

/* Calls `visit` for each sample of a stored or merged summary, one at a time. `visit` may not read samples itself. */
typedef void (*SampleVisitor)(const Sample *sample, gpointer data);
MUST_USE gboolean store_visit_summary(const Summary *summary, SampleVisitor visit, gpointer data, GError **error);

typedef struct {
    Database *database; /* borrowed */
    gint64 id;
    json_t *provenance;
    gint64 attempts;
    gboolean is_finished;
    gboolean is_left_out; /* for the reader to set */
} StoredRun;

/* Adds each to an array of StoredRun. */
void store_list_runs(Database *database, GPtrArray *runs);
void stored_run_free(StoredRun *run);

/* Adds one run, or all for 0, a cell at a time. The runs are numbered on from those that the results hold. */
MUST_USE gboolean store_read_results(Database *database, gint64 run, Results *results, GError **error);

/* Adds each run of these databases to `results` once. `databases`, an array of Database, gets the open databases, which
 * the summaries borrow. */
MUST_USE gboolean collection_read(const char *const *paths, const CellType *const *types, GPtrArray *databases,
                                  Results *results, GError **error);
