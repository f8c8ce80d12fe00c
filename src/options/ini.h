/* INI text as people save it. This is not inih, which as it is built by default cuts a line at 200 bytes, takes an
 * indented key for a continuation, ends a quoted value at " ;", and tells its caller of no line number, empty section
 * or key without a value. */
#pragma once

#include "base/error.h"

typedef struct {
    guint line;
    char *key;   /* or a section's name */
    char *value; /* NULL for a section; "yes" for a key that stands alone */
} IniEntry;

/* An array of IniEntry. A value that ends in a comma goes on in the next line. `path` is for errors. */
GArray *ini_parse(const char *text, const char *path, GError **error);
