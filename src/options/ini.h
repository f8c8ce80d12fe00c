/* Parses INI text as people write it. inih, as it is built by default, cuts a line at 200 bytes, takes an indented key
 * for a continuation and ends a quoted value at " ;". GKeyFile refuses "; comments" and "key: value", and reports no
 * line numbers. Both refuse a key without a value. */
#pragma once

#include "base/error.h"

typedef struct {
    guint line;
    char *key;   /* or a section's name */
    char *value; /* NULL for a section; "yes" for a key that stands alone */
} IniEntry;

/* Returns an array of IniEntry for text from text_decode. A value that ends in a comma continues on the next line.
 * `path` is for errors. */
GArray *ini_parse(const char *text, const char *path, GError **error);
