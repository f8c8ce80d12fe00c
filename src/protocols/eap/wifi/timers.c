#include "protocols/eap/wifi/timers.h"

#include "base/clock.h"
#include "base/units.h"

/* Until the server has the ClientHello, a supplicant that starts afresh answers a late request just as well. */
enum { ROUND_TRIPS_WITH_HELLO = 2 };

Timers timers_new(const Parties *parties, gint64 timeout_ns, gboolean is_wired, gint64 began_ns)
{
    Timers timers = {.parties = parties, .timeout_ns = timeout_ns, .began_ns = began_ns};
    if (!is_wired || !software_flag(&parties->roles[ROLE_SUPPLICANT], "untimed_on_wire"))
        timers.whole_ns = parties->whole_s[ROLE_SUPPLICANT] * NS_PER_S;
    char *waits = (char *)software_text(&parties->roles[ROLE_AP], "response_waits_s");
    for (guint i = 0; *waits && i < TIMERS_MOST_TRANSMISSIONS; i++) {
        guint8 wait_s = (guint8)g_ascii_strtoull(waits, &waits, 10);
        timers.repeats_ns += wait_s * NS_PER_S;
        timers.retransmit_waits_s[i] = *waits ? wait_s : 0;
    }
    return timers;
}

gboolean timers_server_has_expired(const Parties *parties, gint64 elapsed_ns)
{
    gint64 whole_ns = parties->whole_s[ROLE_SERVER] * NS_PER_S;
    return whole_ns > 0 && elapsed_ns >= whole_ns;
}

static void take_if_sooner(Deadline *next, Timer timer, gint64 from_ns, gint64 length_ns)
{
    if (length_ns > 0 && from_ns + length_ns < next->at_ns)
        *next = (Deadline){timer, length_ns, from_ns + length_ns};
}

Deadline timers_next(const Timers *timers, const EapTrace *trace)
{
    gint64 progress_ns = MAX(timers->began_ns, trace->base.progress_ns),
           idle_ns = MAX(progress_ns, timers->busy_until_ns);
    Deadline next = {TIMER_OPTION, timers->timeout_ns, idle_ns + timers->timeout_ns};
    take_if_sooner(&next, TIMER_WHOLE, timers->began_ns, timers->whole_ns);
    if (trace->base.round_trips >= ROUND_TRIPS_WITH_HELLO)
        take_if_sooner(&next, TIMER_REQUEST, MAX(timers->heard_ns, timers->busy_until_ns),
                       timers->parties->wait_s[ROLE_SUPPLICANT] * NS_PER_S);
    if (trace->answered)
        take_if_sooner(&next, TIMER_SERVER, progress_ns, timers->parties->wait_s[ROLE_AP] * NS_PER_S);
    else
        take_if_sooner(&next, TIMER_REPEATS, idle_ns, timers->repeats_ns);
    return next;
}

const char *timers_describe(const Timers *timers, Deadline deadline)
{
    g_autofree char *length = units_format_duration((double)deadline.length_ns);
    if (deadline.timer == TIMER_OPTION)
        return intern_printf("No progress for %s", length);
    if (deadline.timer == TIMER_REQUEST)
        return intern_printf("%s gives up after %s without a request", timers->parties->roles[ROLE_SUPPLICANT].title,
                             length);
    return intern_printf("The access point gives up after %s without an answer", length);
}

Failure timers_explain(const Timers *timers, const EapTrace *trace, guint frames_lost)
{
    Deadline deadline = timers_next(timers, trace);
    if (deadline.timer == TIMER_WHOLE)
        return limits_explain_timer(timers->parties, ROLE_SUPPLICANT);
    const char *start = timers_describe(timers, deadline);
    gboolean is_option = deadline.timer == TIMER_OPTION;
    if (frames_lost > 0 && !trace->answered)
        return (Failure){FAILURE_TIMEOUT, intern_printf("%s: frames were lost on the air.", start),
                         intern_printf("The access point sends again after 3, 6 and 12 s. Improve the signal%s.",
                                       is_option ? ", or leave out --timeout" : ""),
                         BY_PATH};
    const char *silent = trace->base.last_place == PLACE_CLIENT   ? "supplicant"
                         : trace->base.last_place == PLACE_SERVER ? "server"
                                                                  : "access point";
    return (Failure){FAILURE_TIMEOUT,
                     intern_printf("%s: after %u round trips the %s did not answer.", start, trace->base.round_trips,
                                   trace->base.started ? silent : "access point"),
                     is_option ? "Raise --timeout, or leave it out; --keep DIR saves the logs."
                               : "That program's log says why; --keep DIR saves the logs."};
}
