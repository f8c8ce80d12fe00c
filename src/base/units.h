/* Numbers and durations, from and to text. The locale plays no part. */
#pragma once

#include "base/error.h"

/* A decimal number, perhaps followed by `unit` (which may be NULL). */
MUST_USE gboolean units_read_number(const char *text, const char *unit, double *number, GError **error);

/* A number and one of ns, us, ms, s, min, h. A bare number is taken only if it is 0 or `bare_ns` gives its unit. */
MUST_USE gboolean units_read_duration(const char *text, gint64 bare_ns, double *duration_ns, GError **error);

/* ISO 8601, in the local zone where it names none, or Unix seconds. */
MUST_USE gboolean units_read_moment(const char *text, double *unix_s, GError **error);

/* As "20ms"; units_read_duration reads it back. */
char *units_format_duration(double duration_ns);

/* As "16,384", interned. */
const char *units_grouped(gint64 number);

/* Refuses a list of numbers with a comma that can as well be a decimal mark or group thousands, as 0,5% or 20,000. */
MUST_USE gboolean units_check_list(const char *text, GError **error);
