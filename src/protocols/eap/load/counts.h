/* What a RADIUS client counts: its requests, and each kind of reply that it discarded. */
#pragma once

#include <jansson.h>

#include "record/finding.h"

typedef enum {
    COUNT_REQUESTS, /* without retransmissions */
    COUNT_RETRANSMITS,
    COUNT_FORGED, /* replies whose authenticators are wrong */
    COUNT_UNSIGNED,
    COUNT_MALFORMED,
    COUNT_DUPLICATE,
    COUNT_LATE, /* replies to a request that was given up */
    COUNT_REFUSED,
    COUNT_CONNECTIONS_LOST,
    COUNT_DROPPED_HERE,
    COUNT_SOURCE_PORTS,
    COUNT_KINDS,
} Count;

/* Adds a finding for each kind of fault that occurred. */
void counts_note_faults(const guint64 counts[COUNT_KINDS], const char *subject, GArray *findings);

json_t *counts_to_json(const guint64 counts[COUNT_KINDS]);
