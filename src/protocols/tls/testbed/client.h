/* A client process. It warms up, then makes its share of a results's attempts, many at once. */
#pragma once

#include "net/tcp.h"
#include "protocols/tls/testbed/client_attempt.h"

typedef struct {
    TlsClient client;
    TcpRoute route;
    SharedResults *results;
    guint clients;   /* the most attempts under way, over all workers */
    double arrivals; /* a second; NAN for a closed loop, in which an attempt starts as another ends */
    gint64 timeout_ns;
    guint workers;
    guint worker; /* from 0 */
    DeviceDelay device_delay;
    DelayedWrites writes;
} ClientSettings;

/* For a process that exits after it. */
MUST_USE gboolean client_run(ClientSettings *settings, GError **error);
