/* Joins IP fragments, in any order (RFC 791 section 3.2, RFC 8200 section 4.5). */
#pragma once

#include "capture/key.h"
#include "trace/dissector.h"

/* A fragment or segment that waits for others. Freed by g_free. */
typedef struct {
    gint64 time_ns;
    guint32 offset;
    guint length; /* as sent */
    guint size;   /* as captured */
    guint8 bytes[];
} Piece;

Piece *piece_new(gint64 time_ns, guint32 offset, guint length, Cursor bytes);

typedef struct Datagrams Datagrams;

/* Counts each datagram that it gives up in `incomplete`, including those that still wait when it is freed. */
Datagrams *datagrams_new(guint64 *incomplete);
void datagrams_free(Datagrams *datagrams);

/* True if the fragment's datagram is incomplete and lacks this offset. */
gboolean datagrams_lacks(const Datagrams *datagrams, const IpPacket *ip);

/* Where this fragment completes its datagram, the packet becomes the whole, borrowed until the next call, and the
 * result is the number of its fragments; else 0. Its payload ends at the first byte that a snap length cut. */
guint datagrams_add(Datagrams *datagrams, gint64 time_ns, IpPacket *ip, Arrival *arrival);
