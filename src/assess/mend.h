/* The smallest change that gets a failing authentication through. */
#pragma once

#include "engine/model/forecast.h"

/* A sentence that says what to change and what comes of it, interned. The changed authentication has been walked to its
 * end. Where no combination helps, it says so. */
const char *mend_find(const Forecast *forecast);
