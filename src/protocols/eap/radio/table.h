/* The table of cells that ran on a real radio. */
#pragma once

#include "record/summary.h"

/* As "5 GHz", by the median frequency; NULL where that is not known. */
const char *radio_table_band(const Summary *summary);

/* Takes an array of Summary. */
void radio_table_print(const GPtrArray *summaries, GString *out);
