/* Joins IP fragments, in any order (RFC 791 section 3.2, RFC 8200 section 4.5). */
#pragma once

#include "trace/capture/sessions.h"

typedef struct Datagrams Datagrams;

/* It counts those that it gives up in `incomplete`, the last of them when it is freed. */
Datagrams *datagrams_new(guint64 *incomplete);
void datagrams_free(Datagrams *datagrams);

/* Where this fragment completes its datagram, the packet becomes the whole, borrowed until the next call. Its payload
 * ends at the first byte that a snap length cut. */
gboolean datagrams_add(Datagrams *datagrams, gint64 time_ns, IpPacket *ip, Arrival *arrival);
