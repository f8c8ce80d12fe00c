/* Results as the JSON object that every command prints. CSV and the HTML page are made from it too. */
#pragma once

#include "record/results.h"

json_t *document_new(const Results *results);
json_t *document_cell(const Summary *summary);

/* Ends with a line break. */
char *document_to_text(const json_t *document);

/* For rows that stand alone: gives each cell its run's host, processor, start, seed and versions. */
void document_spread_provenance(json_t *document);
