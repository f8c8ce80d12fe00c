/* The frames of a pcap or pcapng file, which may be gzipped or a pipe. */
#pragma once

#include "base/cursor.h"
#include "base/error.h"

typedef struct {
    gint64 time_ns; /* Unix time */
    guint link_type;
    Cursor bytes; /* borrowed until the next frame */
    gboolean cut; /* by a snap length */
} Frame;

typedef struct CaptureFile CaptureFile;

/* "-" is standard input. */
CaptureFile *capture_file_open(const char *path, GError **error);
void capture_file_free(CaptureFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CaptureFile, capture_file_free)

gboolean capture_file_next(CaptureFile *file, Frame *frame);

/* After the last frame: why the file could not be read to its end, or NULL. Interned. */
const char *capture_file_damage(const CaptureFile *file);
