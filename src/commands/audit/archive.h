/* Archives and compressed files, through libarchive. `path` is for errors. */
#pragma once

#include "base/error.h"

enum { ARCHIVE_MOST_BYTES = 256 << 20, ARCHIVE_MOST_ENTRIES = 50000, ARCHIVE_MOST_NESTING = 3 };

typedef enum { PACKING_NONE, PACKING_FILE, PACKING_FOLDER, PACKING_DAMAGED } Packing;

/* What an archive, with those inside it, has unpacked so far. */
typedef struct {
    guint64 bytes;
    guint entries;
} ArchiveTotals;

/* Tells from the first bytes whether it is compressed or an archive. Sets the error for PACKING_DAMAGED. */
Packing archive_identify(GBytes *bytes, const char *path, GError **error);

/* The content of a compressed file, followed by a NUL. */
GBytes *archive_decompress(GBytes *bytes, const char *path, gsize most_bytes, GError **error);

/* Unpacks into a folder from unpacked_add. It makes only folders, regular files, and links that stay inside. */
MUST_USE gboolean archive_unpack(GBytes *bytes, const char *path, const char *top, ArchiveTotals *totals,
                                 GError **error);
