/* Writes the Ethernet capture that --pcap asks for. */
#pragma once

#include "base/error.h"
#include "record/event.h"
#include "wire/frame.h"

/* The addresses of the nodes in it. */
extern const Endpoint dump_client, dump_ap, dump_ap_backhaul, dump_server;

typedef struct Dump Dump;

/* A file with content needs `force`. It is then replaced, or with `appends` added to. */
Dump *dump_open(const char *path, gboolean appends, gboolean force, GError **error);
void dump_free(Dump *dump);

/* Appends an event's Ethernet frame to `frame`, or nothing for an event that the capture leaves out. */
typedef void (*FrameWriter)(GByteArray *frame, const Event *event);

/* Writes and flushes an array of Event. `to_unix_ns` is added to their times. */
MUST_USE gboolean dump_write(Dump *dump, const GArray *events, FrameWriter write_frame, gint64 to_unix_ns,
                             GError **error);

/* Adds one Ethernet frame, which is in the file after the next flush. */
void dump_add_frame(Dump *dump, Cursor frame, gint64 unix_ns);
MUST_USE gboolean dump_flush(Dump *dump, GError **error);
