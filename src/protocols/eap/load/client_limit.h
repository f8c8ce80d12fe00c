/* How many conversations this process's memory and its limit on open files allow at once. */
#pragma once

#include <glib.h>

#include "base/error.h"

guint client_limit_find(void);

/* Fails if `clients`, the value of --clients, is above that limit. NAN passes. */
MUST_USE gboolean client_limit_check(double clients, GError **error);
