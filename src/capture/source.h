/* The bytes of a file or pipe, unpacked where they are compressed. */
#pragma once

#include "base/error.h"

/* Past the first 64 MiB, a file may unpack to at most this many times its size. */
enum { SOURCE_MOST_RATIO = 1000 };

typedef struct Source Source;

/* "-" is standard input. */
Source *source_open(const char *path, GError **error);
void source_free(Source *source);

/* As read(2). */
gssize source_read(Source *source, void *bytes, gsize size);

/* Whether its compressed data stops short of its end. */
gboolean source_is_cut_off(const Source *source);

/* FALSE where the bytes so far cannot be trusted, or no more can be read. A checksum follows the data that it covers,
 * so this unpacks what is left, up to `most_bytes`. */
MUST_USE gboolean source_check(Source *source, gint64 most_bytes, GError **error);
