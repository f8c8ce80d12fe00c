/* How many conversations this process's memory and limit on open files allow at once. */
#pragma once

#include "base/error.h"

guint client_limit_find(void);

/* Refuses more than that. */
MUST_USE gboolean client_limit_check(guint conversations, GError **error);
