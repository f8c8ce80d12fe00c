/* The cells of analyze --what-if as a table, below the captured handshakes that they would replace. */
#pragma once

#include "output/document.h"

void observation_forecasts_add(Document *document);
