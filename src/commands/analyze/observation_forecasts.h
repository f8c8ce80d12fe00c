/* The cells of analyze --what-if as a table, below the captured handshakes that they would replace. */
#pragma once

#include "record/results.h"

void observation_forecasts_print(const Results *results, GString *out);
