/* A probe's answers for a terminal. */
#pragma once

#include <glib.h>
#include <jansson.h>

/* Takes what probe_run gives. */
void probe_table_print(const json_t *fields, GString *out);
