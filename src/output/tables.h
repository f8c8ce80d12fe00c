/* Results as tables for a terminal. */
#pragma once

#include "record/results.h"

/* For each run, its cells by their conditions, each against its baseline. */
void tables_print_cells(const Results *results, GString *out);

/* One run's provenance, in a line or two. */
void tables_print_run(const json_t *run, GString *out);

void tables_print_findings(const GArray *findings, GString *out);
