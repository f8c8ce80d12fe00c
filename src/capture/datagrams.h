/* Joins IP fragments, in any order (RFC 791 section 3.2, RFC 8200 section 4.5). */
#pragma once

#include "capture/sessions.h"

typedef struct Datagrams Datagrams;

/* It counts those that it gives up in `incomplete`, the last of them when it is freed. */
Datagrams *datagrams_new(guint64 *incomplete);
void datagrams_free(Datagrams *datagrams);

/* Whether its datagram is waiting, and has no fragment at its offset. */
gboolean datagrams_lacks(const Datagrams *datagrams, const IpPacket *ip);

/* Where this fragment completes its datagram, the packet becomes the whole, borrowed until the next call, and the
 * result is the number of its fragments; else 0. Its payload ends at the first byte that a snap length cut. */
guint datagrams_add(Datagrams *datagrams, gint64 time_ns, IpPacket *ip, Arrival *arrival);
