/* check's answer as a table for a terminal. */
#pragma once

#include "record/results.h"

/* With `joins_supplicants`, those that fare alike on a server share a row. */
void headroom_print(const Results *results, const json_t *certificates, gboolean joins_supplicants, GString *out);
