/* Starts one or more attempts on a testbed at one moment, and relays their packets until all have ended. */
#pragma once

#include "protocols/eap/testbed/attempt.h"

/* On a radio, several attempts, or one with other traffic, share a channel. */
typedef struct {
    Attempt *attempts; /* of consecutive supplicants; with a channel, from the first */
    guint count;
    double busy;
    GRand *random; /* for their order; may be NULL for one */
    Link access;   /* all zeros for no delay */
    Link backhaul; /* between the access point and the next node */
} ClientGroup;

/* Returns FALSE only if a daemon ended or the user interrupted. */
MUST_USE gboolean client_group_run(const ClientGroup *group, WifiTestbed *testbed, GError **error);
