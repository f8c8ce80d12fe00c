/* One supplicant's authentication on a testbed: its events and its result. client_group_run runs it. */
#pragma once

#include "link/channel.h"
#include "protocols/eap/testbed/wifi_testbed.h"
#include "protocols/tls/device_delay.h"

typedef struct {
    const RunContext *context;
    const Pki *pki;
    Timers timers; /* their times are filled in as it runs */
    WifiClient *supplicant;
    DeviceDelay device_delay;
    gint64 priming_ns; /* the time of the uncounted authentications before it */

    EapTrace trace;
    GArray *events;
    GArray *lateness_ns; /* of the relay, for each packet */
    gint64 cpu_before_ns[ROLE_COUNT];
    guint stuck_checks;
    gboolean has_ended;
    gint64 session_ns; /* when the server got its first request, or 0 */
    ChannelCounts counts;
    Sample sample;      /* without a failure: that is the caller's to find */
    gboolean succeeded; /* in the supplicant's view too */
    const char *alert;  /* what the supplicant says of a TLS alert, or NULL */
} Attempt;

void attempt_clear(Attempt *attempt);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Attempt, attempt_clear)

/* These fill the second half of the attempt. `group_size` attempts share the access point's and the server's CPU time.
 */
void attempt_begin(Attempt *attempt, const WifiTestbed *testbed);
void attempt_record(Attempt *attempt, const Event *event);
void attempt_finish(Attempt *attempt, const WifiTestbed *testbed, guint group_size);

/* Whether the server rejected it because its timer for the whole authentication had run out. */
gboolean attempt_outlasted_session(const Attempt *attempt);

/* Whether it has been rejected, or has met a limit at which a daemon stops answering. */
gboolean attempt_is_stuck(const Attempt *attempt);

/* Whether the access point dropped the server's answer, having forgotten the request among too many. */
gboolean attempt_was_forgotten(const Attempt *attempt, const WifiTestbed *testbed);
