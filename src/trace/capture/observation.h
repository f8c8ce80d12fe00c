/* One authentication of a capture, as its analysis hands it to whatever prints it. */
#pragma once

#include "trace/capture/capture.h"

/* Borrowed for the time of a call; texts are interned, but for the lists. */
typedef struct {
    const Authentication *seen;
    Sample sample;
    const char *method;     /* NULL where it is not EAP, or none was seen */
    const char *offered;    /* the client's groups, with spaces between; NULL where its hello was not seen whole */
    const char *key_shares; /* those that its first hello had a key for */
    gboolean is_classical;  /* the key exchange is known, and has no post-quantum part */
    const char *pq_offer;   /* the first post-quantum group that the client offered, or NULL */
} Observation;
