/* Why an authentication failed. A limit is named only where the packets show it being met, so a patched daemon is not
 * blamed for a limit that it does not have. */
#pragma once

#include "protocols/eap/limits.h"
#include "trace/trace.h"

#define DIAGNOSIS_ALERT_FIX                                                                                            \
    "Check that both sides allow the same TLS version, group and signature, and trust each other's root."

#define DIAGNOSIS_HELLO_FIX                                                                                            \
    "Compare the client's offer with the versions, groups, signatures and cipher suites that the server allows. The "  \
    "server's log names the mismatch."
#define DIAGNOSIS_SPLIT_HELLO_FIX                                                                                      \
    "Try a client with a classical hello, which is short. If that gets through, update the server, or the firewall "   \
    "or proxy before it. If not, the server's log may say why."
#define DIAGNOSIS_CUT_FIX "Update the program that sent it. Until then, a shorter certificate chain may get through."

/* The limit at which the trace stands still, or LIMIT_NONE. `least` gets what the packets prove was needed. */
Limit diagnosis_find_limit(const Trace *trace, const Parties *parties, guint *least);

/* For a trace that did not succeed. `demand` may be NULL. `stall` is the failure where it just stopped. */
Failure diagnosis_explain(const Trace *trace, const Parties *parties, const Demand *demand, Failure stall);

/* Whether the same empty acknowledgements, or proposals and Naks, went on. A limit of round trips only ends that. */
gboolean diagnosis_is_loop(const Trace *trace);

/* Each gives an empty failure where the packets do not show it. diagnosis_explain tries them all. */
Failure diagnosis_no_common_method(const Trace *trace);
Failure diagnosis_refused_hello(const Trace *trace);
Failure diagnosis_alert(const Trace *trace);
Failure diagnosis_cut_flight(const Trace *trace);
Failure diagnosis_wrong_answer(const Trace *trace);

/* The flight-cut failure for a side whose flight is known to have ended where it stands. */
Failure diagnosis_describe_cut(const Trace *trace, Direction direction, TraceCut cut);

/* Whether a side sent an alert: one that shows as such, or a TLS 1.3 record that can be nothing else. */
gboolean diagnosis_find_alert(const Trace *trace, Direction *direction);

/* Whether the verdict is a refusal that the server is known to have sent. */
gboolean diagnosis_is_rejected(const Trace *trace);

FailedBy diagnosis_sender(Direction direction);

/* For a trace with a malformed packet. */
Failure diagnosis_malformed(const Trace *trace);

/* For a trace that succeeded: whether it used what was asked for. An empty failure if so. */
Failure diagnosis_verify(const Negotiated *used, const char *group, gboolean resumed);

/* diagnosis_verify takes the server for the side that chose. Where the client is not pqtoll's own, this corrects its
 * failure for what the client did not offer. */
Failure diagnosis_verify_offer(const TlsView *tls, guint16 group, Failure failure);
