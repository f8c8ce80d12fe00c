#include "protocols/eap/wifi/timers.h"

#include "base/clock.h"
#include "base/units.h"

/* hostapd sends a request again after these times, and gives up once it has waited for the last repeat as well. */
static const gint64 retransmission_s[] = {3, 6, 12, 20, 20};
#define REPEATS_NS ((3 + 6 + 12 + 20 + 20 + 20) * NS_PER_S)

/* Until the server has the ClientHello, a supplicant that starts afresh answers a late request just as well. */
enum { ROUND_TRIPS_WITH_HELLO = 2 };

gint64 timers_retransmission_ns(guint repeats)
{
    return repeats < G_N_ELEMENTS(retransmission_s) ? retransmission_s[repeats] * NS_PER_S : 0;
}

gboolean timers_server_has_expired(const Parties *parties, gint64 elapsed_ns)
{
    gint64 whole_ns = parties->roles[ROLE_SERVER].whole_s * NS_PER_S;
    return whole_ns > 0 && elapsed_ns >= whole_ns;
}

static void take_if_sooner(Deadline *next, Timer timer, gint64 from_ns, gint64 length_ns)
{
    if (length_ns > 0 && from_ns + length_ns < next->at_ns)
        *next = (Deadline){timer, length_ns, from_ns + length_ns};
}

Deadline timers_next(const Timers *timers, const Trace *trace)
{
    const Implementation *supplicant = &timers->parties->roles[ROLE_SUPPLICANT];
    gint64 progress_ns = MAX(timers->began_ns, trace->progress_ns), idle_ns = MAX(progress_ns, timers->busy_until_ns);
    Deadline next = {TIMER_OPTION, timers->timeout_ns, idle_ns + timers->timeout_ns};
    if (!(timers->is_wired && supplicant->is_untimed_on_wire))
        take_if_sooner(&next, TIMER_WHOLE, timers->began_ns, supplicant->whole_s * NS_PER_S);
    if (trace->round_trips >= ROUND_TRIPS_WITH_HELLO)
        take_if_sooner(&next, TIMER_REQUEST, MAX(timers->heard_ns, timers->busy_until_ns),
                       supplicant->wait_s * NS_PER_S);
    if (trace->answered)
        take_if_sooner(&next, TIMER_SERVER, progress_ns, timers->parties->roles[ROLE_AP].wait_s * NS_PER_S);
    else
        take_if_sooner(&next, TIMER_REPEATS, idle_ns, REPEATS_NS);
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

Failure timers_explain(const Timers *timers, const Trace *trace, guint frames_lost)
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
    const char *silent = trace->last_place == PLACE_CLIENT   ? "supplicant"
                         : trace->last_place == PLACE_SERVER ? "server"
                                                             : "access point";
    return (Failure){FAILURE_TIMEOUT,
                     intern_printf("%s: after %u round trips the %s did not answer.", start, trace->round_trips,
                                   trace->started ? silent : "access point"),
                     is_option ? "Raise --timeout, or leave it out; --keep DIR saves the logs."
                               : "That program's log says why; --keep DIR saves the logs."};
}
