/* Writes the Ethernet capture that --pcap asks for. */
#pragma once

#include "base/error.h"
#include "record/event.h"
#include "wire/frame.h"

/* The addresses of the nodes in it. */
extern const Endpoint dump_client, dump_ap, dump_ap_backhaul, dump_server;

/* Returns the address of one of several clients; for 0, dump_client. The number is in bytes 3 and 4 of its MAC. */
Endpoint dump_numbered_client(guint number);

typedef struct Dump Dump;

/* A file with content needs `force`. It is then replaced, or with `appends` added to. */
Dump *dump_open(const char *path, gboolean appends, gboolean force, GError **error);
void dump_free(Dump *dump);

/* Appends the Ethernet frame of a client's event to `frame`, or nothing for an event that the capture leaves out. */
typedef void (*FrameWriter)(GByteArray *frame, const Event *event, guint client);

typedef struct {
    const GArray *events;   /* an event log, or NULL */
    gint64 started_unix_ns; /* of its first event */
} DumpAttempt;

/* Writes attempts that ran together, on one clock, merged in order of time. An attempt's index is its client's number.
 * They are in the file when this returns. */
MUST_USE gboolean dump_write(Dump *dump, const DumpAttempt *attempts, guint count, FrameWriter write_frame,
                             GError **error);

/* Adds one Ethernet frame, which is in the file after the next flush. */
void dump_add_frame(Dump *dump, Cursor frame, gint64 unix_ns);
MUST_USE gboolean dump_flush(Dump *dump, GError **error);
