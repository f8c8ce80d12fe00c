/* Reads a file or pipe, decompressing it if need be. libarchive does zstd, xz, lz4 and bzip2. zlib does gzip, because
 * libarchive's gzip filter (as of 3.6) accepts a wrong checksum. */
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

/* True if the compressed data is truncated. */
gboolean source_is_cut_off(const Source *source);

/* Returns FALSE after a read error or a wrong checksum. A checksum follows the data that it covers, so this first
 * decompresses what is left, up to `most_bytes`. */
MUST_USE gboolean source_check(Source *source, gint64 most_bytes, GError **error);
