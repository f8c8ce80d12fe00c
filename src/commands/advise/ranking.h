/* Advice as text for a terminal. */
#pragma once

#include "output/document.h"

/* Reads the document's fields, as advice_to_json gives them. Past the first `top` suites, only the Pareto front is
 * listed. */
void ranking_add(Document *document, guint top);
