/* The table of load cells. */
#pragma once

#include "record/summary.h"

/* Takes an array of Summary. */
void load_table_print(const GPtrArray *summaries, GString *out);
