/* Finds the smallest change that makes a failing authentication succeed. */
#pragma once

#include "protocols/eap/model/forecast.h"

/* RFC 9191 section 1: many access points drop a session after so many round trips. */
enum { AP_LEAST_ROUND_TRIPS = 40, AP_MOST_ROUND_TRIPS = 50 };

/* Returns a sentence that says what to change and what comes of it, interned. The changed authentication has been
 * simulated to its end. Where no combination helps, it says so. `findings` gets whom each change locks out, and how to
 * go back. */
const char *fix_search(const Forecast *forecast, GArray *findings);
