/* How many conversations this process's memory and limit on open files allow at once. */
#pragma once

#include "base/error.h"

guint client_limit_find(void);

/* Returns FALSE if `conversations` is above the limit. */
MUST_USE gboolean client_limit_check(guint conversations, GError **error);
