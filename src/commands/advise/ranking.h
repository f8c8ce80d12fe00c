/* Advice as text for a terminal. */
#pragma once

#include <glib.h>
#include <jansson.h>

/* Takes the object that advice_to_json gives. Past the first `top` suites, only the Pareto front is listed. */
void ranking_print(const json_t *advice, guint top, GString *out);
