/* Runs a test on the portable code and on each vector path. */
#pragma once

#include <glib.h>

/* Adds /SET/NAME/LEVEL for each processor level; those that this processor lacks skip. */
void scheme_add_at_each_level(const char *set, const char *name, const void *data, GTestDataFunc run);
