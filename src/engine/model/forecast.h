/* The model driven by sizes alone: it needs no key, and takes well under a millisecond. A forecast is set up from a
 * cell, may then be changed (other chains, the fragment sizes and delays of a real network), and is run. */
#pragma once

#include "engine/model/outline.h"
#include "engine/model/walk.h"
#include "record/summary.h"

typedef struct {
    const Lab *lab;
    Cell cell;
    GArray *chains[SIDE_COUNT]; /* of CertificateFacts, as sent; owned */
    gboolean roots_are_shared;  /* known to be, so that the daemons add the root to a lone leaf */
    const Algorithm *kem;
    Network network;
} Forecast;

/* A cell of kind wifi with this suite and the command's defaults. */
Cell forecast_cell(const char *sig, const char *kem);

/* Completes the cell as the model's engine does. The chains are the cell's own PKI's, or as they would be generated;
 * where its signature is not in the catalog they are NULL, for the caller to set. */
Forecast *forecast_new(Lab *lab, const Cell *cell, GError **error);
Forecast *forecast_copy(const Forecast *forecast);
void forecast_free(Forecast *forecast);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Forecast, forecast_free)

/* Takes the chain over. */
void forecast_set_chain(Forecast *forecast, Side side, GArray *chain);

Script *forecast_script(const Forecast *forecast);

/* As walk_demand. */
Demand forecast_demand(const Forecast *forecast, guint *fragments);

/* So many attempts, always with the same seed; only one where that meets a limit. The caller owns the summary. */
Summary *forecast_run(const Forecast *forecast, guint runs);
