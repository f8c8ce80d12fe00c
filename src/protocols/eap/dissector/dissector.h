/* The dissector of EAP, in EAPOL and in RADIUS. A flow's state starts with an EapTrace. */
#pragma once

#include "capture/capture.h"
#include "protocols/eap/dissector/trace.h"

extern const Dissector eap_dissector;

typedef struct {
    guint64 access_requests;
    guint64 requests_without_eap;
    guint64 unauthenticated[DIRECTION_COUNT]; /* RADIUS packets without Message-Authenticator */
    guint64 unanswered_identities;            /* Identity requests that began nothing */
    guint64 keyed_without_eap;                /* 4-way handshakes: a cached PMK, a passphrase, or new keys */
} EapTotals;

/* For a capture that was read with eap_dissector. */
const EapTotals *eap_totals(const Capture *capture);
