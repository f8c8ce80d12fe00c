/* How many conversations this process's memory and limit on open files allow at once. */
#pragma once

#include "base/error.h"

guint room_count(void);

/* Refuses more than that. */
MUST_USE gboolean room_check(guint conversations, GError **error);
