/* The raw samples as tidy CSV: a row for each attempt, with its cell's axes. Memory does not grow with them. */
#pragma once

#include "record/results.h"

typedef gboolean (*TextWriter)(const char *text, GError **error);

/* The summaries' databases must still be open. */
MUST_USE gboolean samples_print(const Results *results, TextWriter writer, GError **error);
