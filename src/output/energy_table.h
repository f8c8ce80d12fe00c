/* Energy and heat as text, under the table of the same cells. */
#pragma once

#include "record/results.h"

/* Takes an array of Summary from one run. Prints nothing where nothing is known. */
void energy_table_print(const GPtrArray *summaries, GString *out);
