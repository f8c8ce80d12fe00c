/* The lines above a table of check. They start with "Fits" only where every cell has earned it. */
#pragma once

#include <glib.h>

/* Takes the summaries that differ only in their server and supplicant. */
char *headline_write(const GPtrArray *cells);

/* The sentence for a result of forecast_count_more_cas. Interned. */
const char *headline_on_open_chain(int more_cas);
