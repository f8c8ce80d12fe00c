/* Tells a packet that a capture shows twice from one that was sent twice. Its memory is fixed. */
#pragma once

#include "capture/key.h"

/* Whether a packet was seen before, and at which capture point. */
typedef enum { DUPLICATE_NONE, DUPLICATE_SAME_POINT, DUPLICATE_OTHER_POINT } Duplicate;

/* No sender retransmits sooner, except TCP and a radio. */
enum { DUPLICATES_LEAST_RETRY_MS = 50 };

/* `digest` covers the fields that stay the same along the path. `point` covers the others, and the interface. */
typedef struct {
    guint64 digest;
    guint64 point;
    gint64 same_point_ns; /* a repeat at the same point within this time is a duplicate */
    gint64 other_point_ns;
} Fingerprint;

/* A whole UDP datagram and its first fragment have the same fingerprint. */
Fingerprint fingerprint_of_segment(const IpPacket *ip, const Segment *segment, guint64 point);
Fingerprint fingerprint_of_fragment(const IpPacket *ip, guint64 point);

typedef struct Duplicates Duplicates;

/* Freed by g_free. */
Duplicates *duplicates_new(void);

/* Forgets the packets that came up to `until_ns`. */
void duplicates_forget(Duplicates *duplicates, gint64 until_ns);

Duplicate duplicates_find(const Duplicates *duplicates, gint64 time_ns, const Fingerprint *fingerprint);

/* True if the packet was seen so recently that it could be either a delayed copy or a retransmission. */
gboolean duplicates_may_lag(const Duplicates *duplicates, gint64 time_ns, const Fingerprint *fingerprint);

/* The same as duplicates_find, and remembers the packet if it is no duplicate. */
Duplicate duplicates_add(Duplicates *duplicates, gint64 time_ns, const Fingerprint *fingerprint);
