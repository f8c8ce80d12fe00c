/* An audit as text. The document has the findings and the fields that audit_finish gives. */
#pragma once

#include "output/document.h"

/* Adds the findings, then what was assumed, a summary by urgency, and the totals. */
void risks_add(Document *document);

/* Counts the files that have this field. `first` gets the first one's value, unless it is NULL. */
gint64 risks_count_files(const Document *document, const char *field, const char **first);
