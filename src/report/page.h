/* Results as one HTML page that needs no other file. Its script, under data/report/, draws everything from the JSON
 * document, so the page cannot disagree with --json. */
#pragma once

#include "record/results.h"

/* Whether a page of so many cells may go there. It replaces no database. */
MUST_USE gboolean page_check(const char *path, guint cells, GError **error);

/* The summaries' databases must still be open. */
MUST_USE gboolean page_write(const Results *results, const char *path, GError **error);

/* The page with the section of an audit alone. Takes the object that audit_finish gives. */
MUST_USE gboolean page_write_audit(json_t *audit, const char *path, GError **error);
