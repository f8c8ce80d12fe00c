#include "protocols/eap/testbed/attempt.h"

#include "base/clock.h"
#include "record/statistics.h"

#define VERDICT_TIMEOUT_NS (2 * NS_PER_S)

static const Measure cpu_measures[ROLE_COUNT] = {MEASURE_SERVER_CPU_NS, MEASURE_CLIENT_CPU_NS, MEASURE_AP_CPU_NS};

void attempt_clear(Attempt *attempt)
{
    eap_trace_clear(&attempt->trace);
    g_clear_pointer(&attempt->events, g_array_unref);
    g_clear_pointer(&attempt->lateness_ns, g_array_unref);
}

static Child *child_in(const Attempt *attempt, const WifiTestbed *testbed, Role role)
{
    return role == ROLE_SUPPLICANT ? attempt->supplicant->process.child
                                   : (role == ROLE_AP ? testbed->ap : testbed->server).child;
}

void attempt_begin(Attempt *attempt, const WifiTestbed *testbed)
{
    attempt_clear(attempt);
    attempt->trace = eap_trace_new(PLACE_AP_AIR);
    attempt->events = event_log_new();
    attempt->lateness_ns = g_array_sized_new(FALSE, FALSE, sizeof(gint64), 512);
    attempt->alert = NULL;
    attempt->stuck_checks = 0;
    attempt->has_ended = FALSE;
    attempt->session_ns = 0;
    for (Role role = 0; role < ROLE_COUNT; role++) {
        child_forget_output(child_in(attempt, testbed, role));
        attempt->cpu_before_ns[role] = clock_read_ns(child_in(attempt, testbed, role)->cpu_clock);
    }
}

/* An access point that has given up on the server begins anew, which is no longer this attempt. */
static gboolean is_restart(const EapTrace *trace, const Event *event)
{
    Eapol eapol;
    Eap eap;
    return trace->base.started && event->place == PLACE_AP_AIR && eapol_read(event->packet, &eapol) &&
           eap_read(eapol.body, &eap) && eap.code == EAP_REQUEST && eap.type == EAP_IDENTITY &&
           eap.id != trace->request_id && trace->base.round_trips > 0;
}

void attempt_record(Attempt *attempt, const Event *event)
{
    attempt->has_ended |= is_restart(&attempt->trace, event);
    if (attempt->has_ended)
        return;
    if (event->place == PLACE_CLIENT && event->direction == DIRECTION_DOWN)
        attempt->timers.heard_ns = event->time_ns;
    if (event->place == PLACE_SERVER && !attempt->session_ns)
        attempt->session_ns = event->time_ns;
    eap_trace_add(&attempt->trace, event);
    if (attempt->trace.base.started)
        event_log_add(attempt->events, event);
}

gboolean attempt_outlasted_session(const Attempt *attempt)
{
    return attempt->trace.rejected &&
           timers_server_has_expired(attempt->timers.parties, attempt->trace.base.last_ns - attempt->session_ns);
}

gboolean attempt_is_stuck(const Attempt *attempt)
{
    const EapTrace *trace = &attempt->trace;
    guint least = 0;
    gboolean awaits_lost_frame =
        attempt->counts.lost > 0 &&
        trace->base.last_direction == (trace->base.last_place == PLACE_CLIENT ? DIRECTION_UP : DIRECTION_DOWN);
    return !awaits_lost_frame &&
           (trace->rejected || diagnosis_find_limit(trace, attempt->timers.parties, &least) != LIMIT_NONE);
}

gboolean attempt_was_forgotten(const Attempt *attempt, const WifiTestbed *testbed)
{
    return attempt->trace.base.last_place == PLACE_AP_BACKHAUL &&
           attempt->trace.base.last_direction == DIRECTION_DOWN &&
           strstr(testbed->ap.child->output->str, "Removing the oldest un-ACKed packet");
}

/* The signature is encrypted, but the supplicant names the certificate that it verified. */
static void read_supplicant(Attempt *attempt, Child *supplicant)
{
    static const char *const verdicts[] = {"CTRL-EVENT-EAP-SUCCESS", "CTRL-EVENT-EAP-FAILURE", NULL};
    static const char alert_text[] = "SSL3 alert: ";
    child_await(supplicant, verdicts, attempt->trace.base.outcome == OUTCOME_SUCCESS ? VERDICT_TIMEOUT_NS : 0);
    const char *output = supplicant->output->str, *alert = strstr(output, alert_text);
    attempt->succeeded = attempt->trace.base.outcome == OUTCOME_SUCCESS && strstr(output, verdicts[0]);
    if (attempt->succeeded && strstr(output, attempt->pki->sides[SIDE_SERVER].leaf_sha256))
        attempt->sample.negotiated.sig = pki_leaf(attempt->pki, SIDE_SERVER)->key_name;
    if (alert) {
        alert += strlen(alert_text);
        attempt->alert = intern_printf("%.*s", (int)strcspn(alert, "\n"), alert);
    }
}

void attempt_finish(Attempt *attempt, const WifiTestbed *testbed, guint group_size)
{
    Sample *sample = &attempt->sample;
    *sample = wifi_sample(attempt->context, &attempt->trace);
    read_supplicant(attempt, attempt->supplicant->process.child);
    for (Role role = 0; role < ROLE_COUNT; role++) {
        gint64 cpu_ns = clock_read_ns(child_in(attempt, testbed, role)->cpu_clock) - attempt->cpu_before_ns[role];
        sample->measures[cpu_measures[role]] = role == ROLE_SUPPLICANT ? cpu_ns : cpu_ns / group_size;
    }
    if (attempt->trace.base.started) {
        const GArray *lateness = attempt->lateness_ns;
        Distribution late = statistics_describe((gint64 *)lateness->data, lateness->len);
        sample->started_unix_ns = attempt->trace.base.started_ns - clock_now_ns() + clock_read_ns(CLOCK_REALTIME);
        sample->measures[MEASURE_RELAY_LATE_MEDIAN_NS] = lateness->len ? (gint64)late.median : UNMEASURED;
        sample->measures[MEASURE_RELAY_LATE_SUM_NS] = lateness->len ? (gint64)(late.mean * lateness->len) : UNMEASURED;
    }
    sample->measures[MEASURE_LINK_RETRIES] = attempt->counts.retries;
    sample->measures[MEASURE_FRAMES_LOST] = attempt->counts.lost;
}
