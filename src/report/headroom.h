/* check's answer as a table for a terminal. */
#pragma once

#include "record/results.h"

void headroom_print(const Results *results, const json_t *certificates, GString *out);
