#include "protocols/eap/load/timetable.h"

#include <math.h>

#include "base/clock.h"
#include "base/units.h"
#include "protocols/eap/scenarios.h"

#define MOST_WAIT_S (24 * 3600)

/* Between two cells, for the first's queue to drain and the second's warm-up. */
enum { PAUSE_TIMEOUTS = 2 };

static gboolean read_start(const char *text, gint64 *start_unix_ns, GError **error)
{
    double seconds = 0;
    if (!units_read_moment(text, &seconds, error))
        return FALSE;
    double ahead_s = seconds - (double)clock_read_ns(CLOCK_REALTIME) / NS_PER_S;
    if (ahead_s <= 0)
        return error_input(error, "%s is past, by %.1f s on this machine's clock. Give a later time.", text, -ahead_s);
    if (ahead_s > MOST_WAIT_S)
        return error_input(error, "%s is over 24 hours ahead on this machine's clock. Give an earlier time.", text);
    *start_unix_ns = llround(seconds * 1e3) * NS_PER_MS;
    return TRUE;
}

static double length_ns(const Job *job)
{
    return isnan(job->cell.duration_ns) ? job->runs / job->cell.arrivals * NS_PER_S : job->cell.duration_ns;
}

static gboolean check_job(const Job *job, gboolean is_last, GError **error)
{
    if (job->engine != &live_engine || !job->cell.target)
        return error_input(error, "generators act as one on a server that they share, so every cell must be a load "
                                  "with --target");
    if (!isnan(job->cell.own[AXIS_P99].number))
        return error_input(error, "with --find-capacity each generator would choose its own steps. Give a list of "
                                  "--arrivals instead.");
    return is_last || !isnan(length_ns(job)) ||
           error_input(error,
                       "several cells need --duration or --arrivals, so that all generators change cell at once");
}

static gboolean set_starts(const Options *whole, RunContext *context, GArray *jobs, const char *text, GError **error)
{
    if (options_switch(whole, "continue") || options_text(whole, "shard"))
        return error_input(error, "every generator runs all cells from their beginning. Leave out --%s.",
                           options_text(whole, "shard") ? "shard" : "continue");
    gint64 start_unix_ns = 0;
    if (!read_start(text, &start_unix_ns, error))
        return FALSE;
    g_autoptr(GDateTime) second = g_date_time_new_from_unix_utc(start_unix_ns / NS_PER_S);
    g_autoptr(GDateTime) date = g_date_time_add(second, start_unix_ns % NS_PER_S / NS_PER_US);
    g_autofree char *in_utc = g_date_time_format_iso8601(date);
    json_object_set_new(context->provenance, "start_at", json_string(in_utc));
    g_string_append(context->digest_suffix, in_utc);
    for (guint i = 0; i < jobs->len; i++) {
        Job *job = &g_array_index(jobs, Job, i);
        gboolean is_last = i + 1 == jobs->len;
        if (!check_job(job, is_last, error))
            return FALSE;
        job->start_unix_ns = start_unix_ns;
        double next_ns = is_last ? 0 : length_ns(job) + PAUSE_TIMEOUTS * (double)job->timeout_ns;
        if (next_ns >= (double)(G_MAXINT64 / 2 - start_unix_ns))
            return error_input(error, "these cells would last for decades. Lower --runs.");
        start_unix_ns += llround(next_ns);
    }
    return TRUE;
}

gboolean timetable_apply(const Options *whole, RunContext *context, GArray *jobs, GError **error)
{
    const char *text = options_text(whole, "start-at");
    if (!text || set_starts(whole, context, jobs, text, error))
        return TRUE;
    g_prefix_error(error, "%s: ", options_given(whole, "start-at").origin);
    return FALSE;
}
