/* Writes what the access point saw, on both its sides, as one Ethernet capture. */
#pragma once

#include "base/error.h"
#include "record/event.h"
#include "wire/frame.h"

extern const Endpoint dump_client, dump_ap, dump_ap_backhaul, dump_server;

typedef struct Dump Dump;

/* A file with content needs `force`. It is then replaced, or with `appends` added to. */
Dump *dump_open(const char *path, gboolean appends, gboolean force, GError **error);
void dump_free(Dump *dump);

/* Takes an array of Event, and what turns their times into Unix time. It is in the file when this returns. */
MUST_USE gboolean dump_write(Dump *dump, const GArray *events, gint64 to_unix_ns, GError **error);

/* One Ethernet frame, which is in the file after the next flush. */
void dump_add_frame(Dump *dump, Cursor frame, gint64 unix_ns);
MUST_USE gboolean dump_flush(Dump *dump, GError **error);
