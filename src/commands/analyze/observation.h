/* One authentication of a capture, as its analysis hands it to whatever prints it. */
#pragma once

#include "capture/capture.h"

/* What a client's first hello offered. A list has spaces between its names. All are NULL where it was not seen whole.
 */
typedef struct {
    const char *versions;
    const char *ciphers;
    const char *signatures;
    const char *groups;
    const char *key_shares;
    const char *pq_group;     /* the first post-quantum one, or NULL */
    const char *pq_signature; /* likewise */
} Offered;

/* Borrowed for the time of a call; texts are interned, but for the lists. */
typedef struct {
    const Authentication *seen;
    Sample sample;
    const char *method; /* NULL where it is not EAP, or none was seen */
    Offered offered;
    gboolean is_classical; /* the key exchange is known, and has no post-quantum part */
} Observation;
