/* Why an authentication failed. A limit is named only where the packets show it being met, so a patched daemon is not
 * blamed for a limit that it does not have. */
#pragma once

#include "trace/limits.h"
#include "trace/trace.h"

#define DIAGNOSIS_ALERT_FIX                                                                                            \
    "Check that both sides allow the same TLS version, group and signature, and trust each other's root."

/* The limit at which the trace stands still, or LIMIT_NONE. `least` gets what the packets prove was needed. */
Limit diagnosis_find_limit(const Trace *trace, const Parties *parties, guint *least);

/* For a trace that did not succeed. `demand` may be NULL. `stall` is the failure where it just stopped. */
Failure diagnosis_explain(const Trace *trace, const Parties *parties, const Demand *demand, Failure stall);

gboolean diagnosis_is_ack_loop(const Trace *trace);

/* For a trace with a malformed packet. */
Failure diagnosis_malformed(const Trace *trace);

/* For a trace that succeeded: whether it used what was asked for. An empty failure if so. */
Failure diagnosis_verify(const Negotiated *used, const char *group, gboolean resumed);
