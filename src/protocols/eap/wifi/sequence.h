/* The events of one authentication as messages, for a sequence chart. */
#pragma once

#include <glib.h>
#include <jansson.h>

#include "record/summary.h"

/* Reads the attempt that is stored with the cell. Returns an array with [direction, name, EAP bytes, time at each Place
 * in µs or null] for each message, in order of time. */
json_t *sequence_read(const Summary *summary, GError **error);
