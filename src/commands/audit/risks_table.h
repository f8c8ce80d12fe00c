/* An audit's findings as text for a terminal. */
#pragma once

#include <glib.h>
#include <jansson.h>

/* Takes the object that audit_finish gives. Each risk is explained once, above its places. */
void risks_print(const json_t *audit, GString *out);
