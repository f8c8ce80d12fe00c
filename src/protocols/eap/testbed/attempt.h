/* One supplicant's authentication on a rig: what is seen of it, and what it came to. A wave runs it. */
#pragma once

#include "link/channel.h"
#include "protocols/eap/testbed/wifi_testbed.h"
#include "protocols/tls/device_delay.h"

typedef struct {
    const RunContext *context;
    const Pki *pki;
    Timers timers; /* their times are filled in as it runs */
    WifiClient *supplicant;
    Link access; /* all zeros for no delay */
    Link backhaul;
    DeviceDelay device_delay;

    EapTrace trace;
    GArray *events;
    GArray *lateness_ns; /* of the relay, for each packet */
    gint64 cpu_before_ns[ROLE_COUNT];
    guint stuck_glances;
    gboolean has_ended;
    gint64 session_ns; /* when the server got its first request, or 0 */
    ChannelCounts counts;
    Sample sample;      /* without a failure: that is the caller's to find */
    gboolean succeeded; /* in the supplicant's view too */
    const char *alert;  /* what the supplicant says of a TLS alert, or NULL */
} Attempt;

void attempt_clear(Attempt *attempt);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Attempt, attempt_clear)

/* These fill the second half of the attempt. `company` attempts share the access point's and the server's CPU time. */
void attempt_begin(Attempt *attempt, const WifiTestbed *rig);
void attempt_record(Attempt *attempt, const Event *event);
void attempt_finish(Attempt *attempt, const WifiTestbed *rig, guint company);

/* Whether the server rejected it because its timer for the whole authentication had run out. */
gboolean attempt_outlasted_session(const Attempt *attempt);

/* Whether it stands at a limit, where a daemon just falls silent, or has been rejected. */
gboolean attempt_is_stuck(const Attempt *attempt);

/* Whether the access point dropped the server's answer, having forgotten the request among too many. */
gboolean attempt_was_forgotten(const Attempt *attempt, const WifiTestbed *rig);
