/* An audit's findings as text for a terminal. */
#pragma once

#include <glib.h>
#include <jansson.h>

/* Takes the object that audit_finish gives. Findings that say the same are printed once, under all their places. */
void risks_print(const json_t *audit, GString *out);

/* As "effort once; loses keys; exposes recorded traffic". Interned. */
const char *risks_describe(const json_t *finding);
