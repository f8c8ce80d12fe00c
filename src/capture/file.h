/* The frames of a pcap or pcapng file, which may be compressed or a pipe. */
#pragma once

#include "base/cursor.h"
#include "base/error.h"

typedef struct {
    gint64 time_ns; /* Unix time */
    guint link_type;
    Cursor bytes; /* borrowed until the next frame */
    gboolean cut; /* by a snap length */
    guint interface;
    guint64 number;   /* in its file, from 1 */
    const char *file; /* where there are several */
} Frame;

typedef struct CaptureFile CaptureFile;

/* "-" is standard input. The path is borrowed. With an error, `is_other` says that the file is sound, but is empty or
 * of another kind. */
CaptureFile *capture_file_open(const char *path, gboolean *is_other, GError **error);
void capture_file_free(CaptureFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CaptureFile, capture_file_free)

gboolean capture_file_next(CaptureFile *file, Frame *frame);

/* After the last frame: FALSE where it could not be read or unpacked. */
MUST_USE gboolean capture_file_check(CaptureFile *file, GError **error);

/* After the last frame: why the file could not be read to its end, or NULL. Interned. */
const char *capture_file_damage(const CaptureFile *file);
