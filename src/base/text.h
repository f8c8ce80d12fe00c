/* Bytes to UTF-8 text, for every file that a user gives. ICU reads the byte-order mark and libunistring converts; bytes
 * without a mark are UTF-8, or Latin-1 where they are not valid as that. */
#pragma once

#include <glib.h>

/* Returns a whole file as UTF-8 with \n line ends and no byte-order mark, or NULL if it is not text. */
char *text_decode(GBytes *bytes);

/* The same for a secret or a password, whose bytes are kept as they are unless the file has a byte-order mark. */
char *text_decode_secret(GBytes *bytes);

/* The conversion alone, for a file that is read in blocks. `*encoding` is NULL before the first block, which sets it.
 * A block must end with a whole character. Returns NULL if the bytes are not valid in the encoding. */
GString *text_convert(const char *block, gsize size, const char **encoding);

/* Replaces each `from` in place with `to`, which may not be longer. g_string_replace takes quadratic time. */
void text_replace(char *text, const char *from, const char *to);

/* Removes the invisible characters that editors and web pages leave, and makes no-break spaces plain. In place. */
void text_remove_invisible(char *text);
