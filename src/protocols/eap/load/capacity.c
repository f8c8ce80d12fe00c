#include "protocols/eap/load/capacity.h"

#include <math.h>

#include "base/clock.h"
#include "base/interrupt.h"
#include "base/json_path.h"
#include "protocols/eap/load/bottleneck.h"
#include "protocols/eap/scenarios.h"
#include "record/statistics.h"

enum { FIRST_CLIENTS = 16, CLIENTS_FACTOR = 4, MOST_CLIENTS = 4096, BISECTIONS = 5, PERCENTILE_RUNS = 100 };

/* More clients follow while the rate grows so much, and failures are as rare as a lossy path makes them. */
#define LEAST_GROWTH 1.1
enum { COMPLETED_PER_FAILURE = 100 };

/* A step is lengthened to get its hundred attempts, up to this bound. */
enum { MOST_DURATIONS = 10 };

typedef struct {
    Generator *generator;
    guint runs;
    json_t *steps;
    double ceiling; /* the best rate of a closed loop */
    double kept;    /* the best rate of arrivals that passed; 0 for none */
    Trial *kept_trial;
    GArray *kept_samples;
    gboolean is_saturated; /* more clients would not raise the result */
    Trial limiting;        /* the step that shows what holds the rate back */

    /* Of the latest step. */
    Trial trial;
    GArray *samples;
    gboolean passed;
} Search;

static gboolean collect(Sample *sample, gpointer samples, GError **error G_GNUC_UNUSED)
{
    g_array_append_vals(samples, sample, 1);
    return TRUE;
}

static Distribution describe_times(const GArray *samples)
{
    g_autofree gint64 *times = g_new(gint64, samples->len + 1);
    gsize count = 0;
    for (guint i = 0; i < samples->len; i++)
        if (!g_array_index(samples, Sample, i).failure.id)
            times[count++] = g_array_index(samples, Sample, i).measures[MEASURE_TOTAL_NS];
    return statistics_describe(times, count);
}

static gboolean take_step(Search *search, Offer offer, GError **error)
{
    /* A server that has turned clients away gets time to forget the last step's sessions. */
    guint pause_ms = (search->generator->target->session_hold_s + 1) * 1000;
    for (guint ms = 0; search->trial.turned_away > 0 && ms < pause_ms && interrupt_check(NULL); ms++)
        g_usleep(1000);
    offer.sink = collect;
    offer.sink_data = g_array_set_size(search->samples, 0);
    Trial *trial = &search->trial;
    if (!generator_offer(search->generator, offer, trial, error))
        return FALSE;
    Distribution times = describe_times(search->samples);
    search->passed = trial->completed == trial->attempts && times.p99 <= search->generator->cell->own[AXIS_P99].number;
    json_array_append_new(search->steps,
                          json_pack("{so so si si so so so sb so}", "clients",
                                    json_figure(isnan(offer.arrivals) ? (double)offer.clients : NAN), "arrivals",
                                    json_rounded(offer.arrivals, 1), "attempts", (int)trial->attempts, "completed",
                                    (int)trial->completed, "per_second", json_rounded(trial_per_second(trial), 1),
                                    "median_ms", json_rounded(times.median / NS_PER_MS, 1), "p99_ms",
                                    json_rounded(times.p99 / NS_PER_MS, 1), "passed", search->passed, "bottleneck",
                                    json_text(bottleneck_name(trial))));
    return TRUE;
}

static void keep_step(Search *search)
{
    GArray *spare = search->kept_samples;
    search->kept_samples = search->samples;
    search->samples = spare;
    *search->kept_trial = search->trial;
}

static gboolean met_a_limit(const Trial *trial)
{
    return bottleneck_name(trial) || trial->went_silent;
}

/* A short burst above this rate may meet the percentile target, but its queue would grow without end. */
static gboolean find_ceiling(Search *search, guint most_clients, GError **error)
{
    const Trial *trial = &search->trial;
    Offer offer = {MIN(FIRST_CLIENTS, most_clients), NAN, search->runs, (gint64)search->generator->cell->duration_ns};
    for (;; offer.clients = MIN(offer.clients * CLIENTS_FACTOR, most_clients)) {
        if (!take_step(search, offer, error))
            return FALSE;
        double rate = trial_per_second(trial), before = search->ceiling;
        search->ceiling = fmax(before, rate);
        search->limiting = rate >= before || met_a_limit(trial) ? *trial : search->limiting;
        search->is_saturated = rate < LEAST_GROWTH * before || met_a_limit(trial);
        if (search->is_saturated || trial->completed < COMPLETED_PER_FAILURE * (trial->attempts - trial->completed) ||
            offer.clients >= MIN(most_clients, MOST_CLIENTS))
            return TRUE;
    }
}

static gboolean bisect(Search *search, guint clients, GError **error)
{
    double duration_s = search->generator->cell->duration_ns / NS_PER_S, high = floor(search->ceiling * 10) / 10;
    for (guint i = 0; i <= BISECTIONS && search->kept < high && !search->trial.went_silent; i++) {
        double rate = i == 0 ? high : floor((search->kept + high) * 5) / 10;
        if (rate * duration_s * MOST_DURATIONS < PERCENTILE_RUNS)
            break;
        if (!take_step(search, (Offer){clients, rate, (guint)CLAMP(rate * duration_s, PERCENTILE_RUNS, search->runs)},
                       error))
            return FALSE;
        *(search->passed ? &search->kept : &high) = rate;
        if (search->passed)
            keep_step(search);
        else if (met_a_limit(&search->trial))
            search->limiting = search->trial;
    }
    /* Only a search that ends at its ceiling is bound by it. */
    search->is_saturated |= search->kept < floor(search->ceiling * 10) / 10;
    return TRUE;
}

gboolean capacity_find(Generator *generator, Offer most, json_t *details, Trial *trial, GError **error)
{
    g_autoptr(json_t) steps = json_array();
    g_autoptr(GArray) samples = array_new(Sample);
    g_autoptr(GArray) spare = array_new(Sample);
    Search search = {generator, most.runs, steps, .kept_trial = trial, .kept_samples = spare, .samples = samples};
    if (!find_ceiling(&search, most.clients, error) || !bisect(&search, most.clients, error))
        return FALSE;
    if (search.kept == 0)
        keep_step(&search);
    bottleneck_note(&search.limiting, generator->subject, generator->findings);
    if (search.kept == 0)
        findings_note(generator->findings, "no-capacity", SEVERITY_HIGH, generator->subject,
                      "No rate that was tried kept the 99th percentile without a failure.",
                      "Raise --p99, or --duration so that lower rates are tried.");
    else if (!search.is_saturated)
        findings_note(generator->findings, "not-saturated", SEVERITY_MEDIUM, generator->subject,
                      "The search ended before more clients stopped raising the rate, so the "
                      "capacity is a lower bound.",
                      "Raise --clients or leave it out; or try higher rates with --arrivals.");
    json_set_at(details, "capacity",
                json_pack("{so so so sO}", "per_second", json_figure(search.kept > 0 ? search.kept : NAN),
                          "saturated_per_second", json_rounded(search.ceiling, 1), "bottleneck",
                          json_text(bottleneck_name(&search.limiting)), "steps", steps));
    for (guint i = 0; i < search.kept_samples->len; i++)
        if (!most.sink(&g_array_index(search.kept_samples, Sample, i), most.sink_data, error))
            return FALSE;
    return TRUE;
}
