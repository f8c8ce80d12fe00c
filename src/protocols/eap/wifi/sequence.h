/* The events of one authentication as messages, for a sequence chart. */
#pragma once

#include <jansson.h>

#include "record/event.h"

/* An array with [direction, name, EAP bytes, time at each Place in µs or null] for each message, in order of time. */
json_t *sequence_new(const GArray *events);
