/* A client process. It warms up, then makes its share of a ledger's attempts, many at once. */
#pragma once

#include "net/tcp.h"
#include "protocols/tls/testbed/call.h"

typedef struct {
    Caller caller;
    TcpRoute route;
    Ledger *ledger;
    guint clients;   /* the most attempts under way, over all workers */
    double arrivals; /* a second; NAN for a closed loop, in which an attempt starts as another ends */
    gint64 timeout_ns;
    guint workers;
    guint worker; /* from 0 */
    DeviceDelay device_delay;
    Holds holds;
} ClientPlan;

/* For a process that exits after it. */
MUST_USE gboolean client_run(ClientPlan *plan, GError **error);
