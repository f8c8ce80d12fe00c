/* Results as one HTML page that needs no other file. Its script, under data/report/, draws everything from the JSON
 * document, so the page cannot disagree with --json. */
#pragma once

#include "base/destination.h"
#include "record/results.h"

/* Without `force`, only a page that pqtoll wrote is replaced. */
Destination *page_claim(const char *path, gboolean force, GError **error);

MUST_USE gboolean page_check_size(guint cells, GError **error);

/* The summaries' databases must still be open. */
MUST_USE gboolean page_write(const Results *results, Destination *file, GError **error);

/* The page with the section of an audit alone. Takes the object that audit_finish gives. */
MUST_USE gboolean page_write_audit(json_t *audit, Destination *file, GError **error);
