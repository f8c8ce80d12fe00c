/* Advice ranks the suites that get through, and lays out the migration to the best that can be deployed. */
#pragma once

#include "commands/advise/candidates.h"

typedef struct {
    GArray *candidates; /* those that get through, the fastest first, then the others */
    guint ranked;
    const Candidate *winner;  /* the fastest on stock OpenSSL, else the fastest; NULL where none gets through */
    const char *requirements; /* as options; interned */
    GArray *findings;
} Advice;

/* `results` has what the databases of `settings` hold, and must outlive the advice. */
Advice *advice_new(const AdviseSettings *settings, RunContext *context, Results *results, GError **error);
void advice_free(Advice *advice);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Advice, advice_free)

/* Returns an object with "conditions", "requirements", "winner", "suites" and "migration". */
json_t *advice_to_json(const Advice *advice);

/* Reads the document's fields, as advice_to_json gives them. Past the first `top` suites, only the Pareto front is
 * listed. */
void ranking_add(Document *document, guint top);

/* Writes the daemons' settings for the winner into `folder`, with certificates to try them. */
MUST_USE gboolean advice_write(const Advice *advice, RunContext *context, const char *folder, GError **error);

int command_advise(RunContext *context, const AdviseSettings *settings, GError **error);
