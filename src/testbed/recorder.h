/* Passes a block's packets on in order of time, without those of the warm-up: to the capture, and to an observer. The
 * relay learns of a packet some time after the kernel stamped it, so packets are held back for a second. */
#pragma once

#include "testbed/shared_results.h"
#include "trace/dump.h"

typedef struct Recorder Recorder;

/* `attempt` is an index into SharedResults.attempts. */
typedef void (*PacketObserver)(gpointer data, guint attempt, Direction direction, Cursor ip_packet, gint64 time_ns);

/* Borrows its arguments. `dump` or `observer` may be NULL. */
Recorder *recorder_new(const SharedResults *results, Dump *dump, PacketObserver observer, gpointer data);

/* Times are on the monotonic clock. `ip_packet` is the client's packet within `frame`, or empty for signalling. */
void recorder_capture(Recorder *recorder, Cursor frame, Cursor ip_packet, gint64 time_ns);
void recorder_observe(Recorder *recorder, Cursor ip_packet, gint64 time_ns);

/* Passes on what is held, and frees the recorder. */
gboolean recorder_close(Recorder *recorder, GError **error);
