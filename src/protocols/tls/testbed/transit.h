/* What lies between client and server, played by one relay:
 *
 *     client - path - [gNB - N3 - UPF] - path - server
 *
 * The bracket is there for 5G. A real UPF takes the place of ours, and of all that is beyond it. */
#pragma once

#include "engine/run_context.h"
#include "net/tcp.h"
#include "testbed/shared_results.h"

typedef struct Transit Transit;

typedef struct {
    const RunContext *context;
    const Cell *cell;
    SharedResults *results;
    GRand *random;
    gint64 timeout_ns;
} TransitPlan;

/* Whether the cell's packets pass the relay. */
gboolean transit_is_relayed(const Links *links, const Cell *cell);

Transit *transit_new(const TransitPlan *plan);

/* Ends the session on a real UPF, and leaves the relay's figures in the results. */
gboolean transit_close(Transit *transit, GError **error);

/* In the caller's network. Where the UPF gives no session, the results is cut down to one failed attempt, and this
 * gives FALSE without an error. */
MUST_USE gboolean transit_reach_upf(Transit *transit, GError **error);

/* Each makes that side's namespace and enters it; on the loopback interface the client's is the server's. */
MUST_USE gboolean transit_enter_server(Transit *transit, Address *address, GError **error);
MUST_USE gboolean transit_enter_client(Transit *transit, GError **error);

/* Carries packets until then. Gives whether it still holds any. */
gboolean transit_carry(Transit *transit, gint64 deadline_ns);
