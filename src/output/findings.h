/* Findings as JSON and as text. */
#pragma once

#include <jansson.h>

#include "record/finding.h"

json_t *finding_to_json(const Finding *finding);

/* Returns null where nothing failed. */
json_t *failure_to_json(const Failure *failure);

/* Only its id, severity and rating. */
json_t *finding_risk_to_json(const Finding *finding);

/* Takes an array of Finding. Those that say the same are printed once, with all their subjects or locations. */
void findings_print(const GArray *findings, GString *out);
