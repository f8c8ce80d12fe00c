/* Writes a block's frames to the capture in order of time, without those of the warm-up. The relay learns of a frame
 * some time after the kernel stamped it, so frames are held back for a while. */
#pragma once

#include "testbed/shared_results.h"
#include "trace/dump.h"

typedef struct Recorder Recorder;

/* Borrows both. */
Recorder *recorder_new(Dump *dump, const SharedResults *results);

/* `time_ns` is on the monotonic clock. `ip_packet` is the client's packet within the frame, or empty for signalling. */
void recorder_add(Recorder *recorder, Cursor frame, Cursor ip_packet, gint64 time_ns);

/* Writes what is held, and frees it. */
MUST_USE gboolean recorder_close(Recorder *recorder, GError **error);
