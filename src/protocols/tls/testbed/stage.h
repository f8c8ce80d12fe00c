/* A stage runs one block of attempts. It is a process of its own, which builds the network, starts the server's and
 * the clients' processes and plays the relay; so pqtoll itself stays in the caller's network, and nothing outlives a
 * block. */
#pragma once

#include "protocols/tls/testbed/client.h"
#include "protocols/tls/testbed/transit.h"

typedef struct {
    TransitPlan transit;
    ClientSettings client; /* with the route's end, where the cell has a target */
    SSL_CTX *server;       /* NULL where it has */
} Stage;

/* Fills the results. */
MUST_USE gboolean stage_run(Stage *stage, GError **error);
