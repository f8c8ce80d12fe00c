/* The cells of a run that has not begun, as text. */
#pragma once

#include "record/results.h"

void dry_run_table_print(const Results *results, GString *out);
