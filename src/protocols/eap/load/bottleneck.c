#include "protocols/eap/load/bottleneck.h"

#include <math.h>

#include "base/clock.h"
#include "base/units.h"

#define SATURATED 0.9

double trial_per_second(const Trial *trial)
{
    return trial->wall_ns > 0 ? trial->completed * (double)NS_PER_S / (double)trial->wall_ns : NAN;
}

static double generator_busy(const Trial *trial)
{
    return trial->wall_ns > 0 ? fmax(1 - (double)trial->idle_ns / (double)trial->wall_ns, 0) : NAN;
}

static double server_busy(const Trial *trial)
{
    return trial->server_cores ? (double)trial->server_cpu_ns / trial->server_cores / (double)trial->wall_ns : NAN;
}

/* A generator that is busy, but whose sessions queue at the server, is still fast enough. */
static gboolean is_generator_bound(const Trial *trial)
{
    return trial->most_open > 1 && generator_busy(trial) > SATURATED && trial->client_ns > trial->server_ns;
}

/* The client's time beyond the generator's work was spent in its queue, unless --clients held arrivals back. */
static gboolean is_queued_at_generator(const Trial *trial)
{
    return trial->most_open > 1 && trial->held_back == 0 &&
           trial->client_ns - (trial->wall_ns - trial->idle_ns) > trial->server_ns;
}

const char *bottleneck_name(const Trial *trial)
{
    if (trial->complaints || trial->turned_away > 0)
        return "server-limit";
    if (is_generator_bound(trial))
        return "generator";
    if (server_busy(trial) > SATURATED)
        return "server-cpu";
    return trial->server_drops > 0 ? "dropped-datagrams" : NULL;
}

static void note_limits(const Trial *trial, const char *subject, GArray *findings)
{
    static const char *const settings[SERVER_LIMIT_COUNT] = {"max_requests", "max_sessions", "max_queue_size"};
    for (ServerLimit limit = 0; limit < SERVER_LIMIT_COUNT; limit++)
        if (trial->complaints >> limit & 1)
            findings_note(findings, "server-limit", SEVERITY_MEDIUM, subject,
                          intern_printf("The server's log says that it reached %s. That is a "
                                        "setting, not the cost of cryptography.",
                                        settings[limit]),
                          intern_printf("Raise %s.", settings[limit]));
    if (trial->turned_away > 0 && !(trial->complaints >> SERVER_MAX_SESSIONS & 1))
        findings_note(findings, "server-limit", SEVERITY_MEDIUM, subject,
                      "The server rejected clients at their first request, before any cryptography, though it took "
                      "the same client when idle. Its table of sessions is probably full.",
                      "FreeRADIUS: raise max_sessions. hostapd's server holds 1,000 sessions for 5 s each, so it "
                      "cannot pass about 200 a second.");
}

gboolean bottleneck_is_machine(const Trial *trial)
{
    return (double)trial->starved_ns > (1 - SATURATED) * (double)trial->wall_ns && trial->wall_ns > 0;
}

void bottleneck_note(const Trial *trial, const char *subject, GArray *findings)
{
    note_limits(trial, subject, findings);
    counts_note_faults(trial->counts, subject, findings);
    if (is_generator_bound(trial))
        findings_note(findings, "generator-bound", SEVERITY_MEDIUM, subject,
                      "pqtoll was the bottleneck: it was busy over 90% of the time, and sessions "
                      "waited longer for it than for the server. The server can do more.",
                      "Use a faster machine, or several as one with --start-at.");
    else if (is_queued_at_generator(trial))
        findings_note(findings, "generator-queue", SEVERITY_MEDIUM, subject,
                      "Sessions waited longer in pqtoll's own queue than for the server, so the "
                      "times say little about the server.",
                      "Read ms.server, or share the load among several machines.");
    if (bottleneck_is_machine(trial))
        findings_note(findings, "machine-busy", SEVERITY_MEDIUM, subject,
                      "pqtoll waited for a processor for over 10% of the time, so rates are too "
                      "low and times too long.",
                      "Measure on a quiet machine with at least two cores.");
    if (trial->server_drops > 0)
        findings_note(findings, "datagrams-dropped", SEVERITY_MEDIUM, subject,
                      intern_printf("Requests that did not fit the server's socket buffer: %s. Each cost a "
                                    "wait for its retransmission, which is not the cost of cryptography.",
                                    units_grouped(trial->server_drops)),
                      "Raise net.core.rmem_default on the server, or FreeRADIUS's recv_buff.");
    else if (trial->counts[COUNT_RETRANSMITS] > 0 && trial->completed > 0)
        findings_note(findings, "retransmissions", SEVERITY_LOW, subject,
                      intern_printf("%s retransmissions for %s requests: datagrams were lost, or the server "
                                    "was slower than --retry.",
                                    units_grouped((gint64)trial->counts[COUNT_RETRANSMITS]),
                                    units_grouped((gint64)trial->counts[COUNT_REQUESTS])),
                      "Look for receive buffer errors in the server's netstat -su, and for max_requests in "
                      "FreeRADIUS's log.");
    if (trial->held_back > 0)
        findings_note(findings, "arrivals-held-back", SEVERITY_LOW, subject,
                      "Arrivals waited for a free client. That wait counts as the client's time.", "Raise --clients.");
    if (trial->went_silent)
        findings_note(findings, "server-silent", SEVERITY_HIGH, subject,
                      "The server gave no reply for twice --timeout, so the load was stopped.",
                      "See whether it still runs.");
}

json_t *bottleneck_describe(const Trial *trial)
{
    json_t *failures = json_object();
    for (gsize i = 0; i < G_N_ELEMENTS(trial->failures) && trial->failures[i].id; i++)
        json_object_set_new(failures, trial->failures[i].id, json_integer(trial->failures[i].count));
    return json_pack("{so si so so so so so so}", "bottleneck", json_text(bottleneck_name(trial)), "most_open",
                     (int)trial->most_open, "generator_busy", json_rounded(generator_busy(trial), 3), "server_busy",
                     json_rounded(server_busy(trial), 3), "server_cores",
                     json_figure(trial->server_cores ? (double)trial->server_cores : NAN), "server_drops",
                     json_figure(trial->server_cores ? (double)trial->server_drops : NAN), "failures", failures,
                     "radius", counts_to_json(trial->counts));
}
