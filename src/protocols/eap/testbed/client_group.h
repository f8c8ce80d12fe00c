/* Starts one or more attempts on a rig at one moment, and relays their packets until all have ended. */
#pragma once

#include "protocols/eap/testbed/attempt.h"

/* Several attempts on a radio, or one with other traffic, share a channel like the first one's link. */
typedef struct {
    Attempt *attempts; /* of consecutive supplicants */
    guint count;
    double busy;
    GRand *random; /* for their order; may be NULL for one */
} ClientGroup;

/* FALSE only where the rig broke or the user interrupted. */
MUST_USE gboolean client_group_run(const ClientGroup *plan, WifiTestbed *rig, GError **error);
