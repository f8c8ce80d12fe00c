/* INI text as people save it. inih would cut a line at 200 bytes, take an indented key for a continuation, and not tell
 * of an empty section. */
#pragma once

#include "base/error.h"

typedef struct {
    guint line;
    char *key;   /* or a section's name */
    char *value; /* NULL for a section; "yes" for a key that stands alone */
} IniEntry;

/* An array of IniEntry. A value that ends in a comma goes on in the next line. `path` is for errors. */
GArray *ini_parse(const char *text, const char *path, GError **error);
