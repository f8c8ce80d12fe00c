/* One authentication on a rig: starts it, relays it, and reads off what happened. */
#pragma once

#include "engine/stretch.h"
#include "engine/testbed/rig.h"

typedef struct {
    const Lab *lab;
    const Pki *pki;
    const Parties *parties;
    gint64 timeout_ns;
    Link access; /* all zeros for no delay */
    Link backhaul;
    Stretch stretch;

    Trace trace;
    GArray *events;
    Sample sample;      /* without a failure: that is the caller's to find */
    gboolean succeeded; /* in the supplicant's view too */
    const char *alert;  /* what the supplicant says of a TLS alert, or NULL */
} Attempt;

void attempt_clear(Attempt *attempt);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Attempt, attempt_clear)

/* Fills the second half of the attempt. FALSE only where the rig broke or the user interrupted. */
MUST_USE gboolean attempt_run(Attempt *attempt, Rig *rig, GError **error);
