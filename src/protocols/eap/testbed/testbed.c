/* The testbed engine: the real daemons, with the links emulated by the relay. */
#include <math.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/names.h"
#include "net/interference.h"
#include "net/namespace.h"
#include "protocols/eap/model/forecast.h"
#include "protocols/eap/scenarios.h"
#include "protocols/eap/testbed/client_group.h"
#include "protocols/eap/testbed/testbed_pool.h"
#include "protocols/eap/wifi/contention.h"

typedef struct {
    RunContext *context;
    TestbedPool *pool;
    GRand *random;
} Testbed;

static gboolean complete(RunContext *context, Cell *cell, GError **error)
{
    Implementation asked;
    if (!software_find(context->software, role_keys[ROLE_SERVER], cell->own[AXIS_SERVER].text, &asked, error))
        return FALSE;
    if (!names_equal(cell->own[AXIS_SERVER].text, asked.name))
        return error_input(error,
                           "the testbed runs the %s that is at hand. For %s add --engine model, or name its folder "
                           "with --daemons and ask for %s.",
                           asked.name, asked.label, asked.name);
    if (g_strcmp0(cell->own[AXIS_LIMITS].text, "none") == 0)
        return error_input(
            error,
            "the testbed cannot lift a daemon's limits. Add --engine model, or name patched builds with --daemons.");
    if (contention_clients(cell) > WIFI_TESTBED_MOST_CLIENTS)
        return error_input(error, "the testbed runs at most %d supplicants. For more, add --engine model.",
                           WIFI_TESTBED_MOST_CLIENTS);
    if (!wifi_testbed_check_room(cell, error))
        return FALSE;
    if (cell->own[AXIS_ACCESS_POINTS].number > 1 || !isnan(cell->workers))
        return error_input(error, "the testbed has one access point, and this machine's cores. For --access-points "
                                  "and --workers, add --engine model.");
    if (wifi_uses_radsec(cell) && !run_context_daemon(context, DAEMON_PROXY, error))
        return FALSE;
    cell->own[AXIS_SERVER].text = asked.name;
    cell->own[AXIS_LIMITS].text = NULL;
    cell->basis = "emulated";
    Parties parties;
    if (!wifi_complete(context, cell, &asked, error) || !wifi_testbed_find_parties(context, cell, &parties, error))
        return FALSE;
    const Implementation *supplicant = &parties.roles[ROLE_SUPPLICANT];
    if (cell->own[AXIS_SUPPLICANT].text && !names_equal(cell->own[AXIS_SUPPLICANT].text, supplicant->name) &&
        !names_equal(cell->own[AXIS_SUPPLICANT].text, supplicant->label))
        return error_input(error, "the testbed runs %s. For %s add --engine model.", supplicant->label,
                           cell->own[AXIS_SUPPLICANT].text);
    cell->own[AXIS_SUPPLICANT].text = supplicant->label;
    return TRUE;
}

/* The model's view of the cell's first authentication, or of those that count. */
static Forecast *foresee(RunContext *context, Cell cell, gboolean first)
{
    cell.session = first ? "full" : cell.session;
    return forecast_new_unfitted(context, &cell, NULL);
}

static double estimate_s(RunContext *context, const Job *job)
{
    const double start_s = 0.15, between_s = 0.002, failure_s = 0.3, timed_out_s = 60;
    g_autoptr(Forecast) counted = foresee(context, job->cell, FALSE), first = foresee(context, job->cell, TRUE);
    if (!counted || !first)
        return job->runs * failure_s;
    first->network.access = first->network.backhaul = (Link){0};
    g_autoptr(Summary) attempt = forecast_run(counted, 3), priming = forecast_run(first, 1);
    if (priming->completed == 0 || failure_is_limit(&attempt->failure))
        return MIN(job->runs, 3) * failure_s;
    if (attempt->completed == 0)
        return job->runs * fmin(timed_out_s, (double)job->timeout_ns / NS_PER_S);
    gboolean is_primed = wifi_is_resumed(&job->cell) && !software_flag(&first->network.dialect, "resumes_twice");
    double primings = is_primed ? job->runs : 1;
    return start_s + job->runs * between_s +
           (job->runs * attempt->measures[MEASURE_TOTAL_NS].mean +
            primings * priming->measures[MEASURE_TOTAL_NS].mean) /
               NS_PER_S;
}

static gpointer open_testbed(RunContext *context, GError **error)
{
    g_autoptr(GError) cause = NULL;
    if (!namespace_gain_right(&cause)) {
        (void)error_fault(error, "%s. --engine model needs none.", cause->message);
        return NULL;
    }
    TestbedPool *pool = testbed_pool_new(context, error);
    return pool ? g_memdup2(&(Testbed){context, pool, g_rand_new()}, sizeof(Testbed)) : NULL;
}

static void close_testbed(gpointer state)
{
    Testbed *testbed = state;
    testbed_pool_free(testbed->pool);
    g_rand_free(testbed->random);
    g_free(testbed);
}

static gboolean authenticate(Testbed *testbed, TestbedSlot *slot, const ClientGroup *wave, GError **error)
{
    processors_use(&testbed->pool->processors.relay);
    gboolean ran = client_group_run(wave, slot->rig, error);
    processors_use(&testbed->pool->processors.all);
    for (const Attempt *attempt = wave->attempts; attempt < wave->attempts + wave->count; attempt++)
        attempt->supplicant->has_ticket =
            attempt->succeeded && (!attempt->trace.tls.resumed || slot->resumes_every_time);
    return ran;
}

static Failure judge(RunContext *context, const TestbedSlot *slot, const Job *job, const Attempt *attempt)
{
    const Sample *sample = &attempt->sample;
    if (attempt->succeeded) {
        Failure failure = diagnosis_verify(&sample->negotiated, job->cell.kem, wifi_is_resumed(&job->cell));
        if (!failure.id && !sample->negotiated.resumed && !sample->negotiated.sig)
            return (Failure){FAILURE_DOWNGRADE, "The supplicant did not verify the server certificate that was set up.",
                             "Check that these builds read their configuration files unchanged.", BY_CLIENT};
        const Algorithm *group = catalog_find(context->catalog, ALGORITHM_KEM, job->cell.kem);
        return tls_verify_offer(&attempt->trace.tls, group->code_point, failure);
    }
    if (attempt_outlasted_session(attempt))
        return limits_explain_timer(&slot->parties, ROLE_SERVER);
    Failure stall = contention_timeout(&attempt->timers, &attempt->trace, attempt->counts,
                                       attempt_was_forgotten(attempt, slot->rig));
    if (attempt->trace.base.outcome == OUTCOME_SUCCESS)
        stall = (Failure){FAILURE_REJECTED, "The server accepted the client, but the supplicant did not accept that.",
                          "--keep DIR saves the supplicant's log, which says why.", BY_CLIENT};
    g_autoptr(Forecast) forecast = foresee(context, job->cell, !attempt->trace.tls.resumed);
    Demand demand = forecast ? forecast_demand(forecast, NULL) : (Demand){0};
    Failure failure = diagnosis_explain(&attempt->trace, &slot->parties, &demand, stall);
    /* The supplicant can read an alert that the packets only hint at, and its log says which way that went. */
    if (attempt->alert && !failure_is_limit(&failure) && !g_str_equal(failure.id, FAILURE_HELLO_REFUSED) &&
        !g_str_equal(failure.id, FAILURE_FLIGHT_CUT))
        return (Failure){FAILURE_TLS_ALERT, intern_printf("The supplicant reports a TLS alert: %s.", attempt->alert),
                         TLS_ALERT_FIX, g_str_has_prefix(attempt->alert, "read") ? BY_SERVER : BY_CLIENT};
    return failure;
}

/* A fresh rig is warmed up, and a resumed attempt needs a ticket. Both take an authentication that is not counted and
 * has no link delay. If that one fails, it stands as the attempt, since its fate does not depend on the link. */
static gboolean prepare(Testbed *testbed, TestbedSlot *slot, const Job *job, Attempt *attempt, gint64 *priming_ns,
                        GError **error)
{
    WifiClient *supplicant = attempt->supplicant;
    gboolean resumed = wifi_is_resumed(&job->cell);
    attempt->succeeded = TRUE;
    /* The second authentication warms up the code that resumes. */
    for (guint i = 0; attempt->succeeded && i < 3 &&
                      (supplicant->authentications <= (guint)resumed || (resumed && !supplicant->has_ticket));
         i++) {
        gboolean had_resumed = supplicant->authentications > 0 && !supplicant->has_ticket;
        if (!authenticate(testbed, slot, &(ClientGroup){attempt, 1}, error))
            return FALSE;
        if (attempt->succeeded)
            *priming_ns += attempt->sample.measures[MEASURE_TOTAL_NS];
        if (attempt->succeeded && had_resumed && attempt->trace.tls.resumed)
            supplicant->has_ticket = slot->resumes_every_time = TRUE;
        else if (attempt->succeeded && had_resumed && attempt->trace.tls.resumption_offered)
            wifi_note_half_resumption(testbed->context, &slot->parties.roles[ROLE_SERVER]);
    }
    return TRUE;
}

/* Real clients have a processor each. */
static void note_shortage(RunContext *context, const Cell *cell, const Attempt *attempts)
{
    gint64 waited_ns = 0, total_ns = 0;
    for (const Attempt *attempt = attempts; attempt < attempts + contention_clients(cell); attempt++) {
        const gint64 *measures = attempt->sample.measures;
        waited_ns += attempt->succeeded ? measures[MEASURE_CLIENT_NS] - measures[MEASURE_CLIENT_CPU_NS] : 0;
        total_ns += attempt->succeeded ? measures[MEASURE_TOTAL_NS] : 0;
    }
    g_autofree char *suite = cell_suite(cell);
    if (contention_clients(cell) > 1 && !cell->device && waited_ns > total_ns / 10)
        findings_add(context->findings,
                     (Finding){"testbed-overloaded", SEVERITY_MEDIUM,
                               intern_printf("%s, %u clients", suite, contention_clients(cell)),
                               "The supplicants spent over a tenth of the time waiting for this machine's processors, "
                               "which they share with the access point and the server. The times are too long.",
                               "Use a machine with more cores, or --engine model, where each client has its own."});
}

/* Of the relay and all daemons. */
static gint64 read_waits_ns(const WifiTestbed *rig)
{
    gint64 wait_ns = interference_wait_ns(getpid());
    for (guint i = 0; i < rig->processes->len; i++)
        wait_ns += interference_wait_ns(((const Child *)rig->processes->pdata[i])->pid);
    return wait_ns;
}

static gboolean run_together(Testbed *testbed, TestbedSlot *slot, const Batch *batch, Attempt *attempts, GError **error)
{
    const Cell *cell = &batch->job->cell;
    DeviceDelay device_delay;
    if (!device_delay_measure(testbed->context, cell, &device_delay, error))
        return FALSE;
    batch_seed(batch, testbed->random);
    ClientGroup wave = {attempts, contention_clients(cell), contention_busy(cell), testbed->random};
    for (Attempt *attempt = attempts; attempt < attempts + wave.count; attempt++) {
        attempt->access = link_new_access(testbed->context->links, cell, testbed->random);
        attempt->backhaul = link_new_backhaul(cell);
        attempt->device_delay = device_delay;
    }
    gint64 waited_ns = read_waits_ns(slot->rig);
    Interference start = interference_begin();
    if (!authenticate(testbed, slot, &wave, error))
        return FALSE;
    gboolean is_spoiled = interference_spoiled(start, read_waits_ns(slot->rig) - waited_ns);
    for (Attempt *attempt = attempts; attempt < attempts + wave.count; attempt++)
        attempt->sample.measures[MEASURE_SPOILED] = is_spoiled;
    for (Attempt *attempt = attempts; contention_is_present(cell) && attempt < attempts + wave.count; attempt++)
        contention_add_counts(&attempt->sample, attempt->counts);
    note_shortage(testbed->context, cell, attempts);
    return TRUE;
}

static gboolean deliver(Testbed *testbed, const TestbedSlot *slot, Batch *batch, Attempt *attempt, gint64 priming_ns,
                        GError **error)
{
    attempt->sample.measures[MEASURE_PRIMING_NS] = priming_ns;
    attempt->sample.failure = judge(testbed->context, slot, batch->job, attempt);
    return batch->deliver(batch, &attempt->sample, attempt->events, error);
}

static gboolean retakes_wave(Testbed *testbed, const TestbedSlot *slot, Batch *batch, const Attempt *attempts)
{
    gboolean may_discard = attempts->sample.measures[MEASURE_SPOILED] == TRUE;
    for (guint i = 0; may_discard && i < contention_clients(&batch->job->cell); i++)
        may_discard = !judge(testbed->context, slot, batch->job, &attempts[i]).id;
    return may_discard && batch_retake(batch, contention_count_group(batch));
}

static gboolean run_wave(Testbed *testbed, TestbedSlot *slot, Batch *batch, Attempt *attempts, GError **error)
{
    const Job *job = batch->job;
    guint size = contention_clients(&job->cell);
    gint64 priming_ns[WIFI_TESTBED_MOST_CLIENTS] = {0};
    for (guint i = 0; i < size; i++) {
        attempts[i] = (Attempt){testbed->context, slot->pki,
                                timers_new(&slot->parties, job->timeout_ns, wifi_is_wired(&job->cell), 0),
                                &slot->rig->supplicants[i]};
        if (!prepare(testbed, slot, job, &attempts[i], &priming_ns[i], error))
            return FALSE;
        if (!attempts[i].succeeded)
            return deliver(testbed, slot, batch, &attempts[i], priming_ns[i], error);
    }
    gboolean ran = run_together(testbed, slot, batch, attempts, error);
    if (ran && retakes_wave(testbed, slot, batch, attempts))
        return TRUE;
    for (guint i = 0, count = contention_count_group(batch); ran && i < count && batch->next < batch->end; i++)
        ran = deliver(testbed, slot, batch, &attempts[i], priming_ns[i], error);
    return ran;
}

static gboolean run_one(Testbed *testbed, TestbedSlot *slot, Batch *batch, GError **error)
{
    guint size = contention_clients(&batch->job->cell);
    g_autofree Attempt *attempts = g_new0(Attempt, size);
    gboolean ran = testbed_pool_keep_running(testbed->pool, slot, &batch->job->cell, error) &&
                   run_wave(testbed, slot, batch, attempts, error);
    gboolean all_succeeded = TRUE;
    for (guint i = 0; i < size; i++) {
        all_succeeded &= attempts[i].succeeded;
        attempt_clear(&attempts[i]);
    }
    /* After a failure the supplicant and the access point would both hold off for a minute. */
    if (!all_succeeded)
        testbed_pool_stop(testbed->pool, slot);
    return ran;
}

static gboolean run(gpointer state, Batch *batch, GError **error)
{
    Testbed *testbed = state;
    Job *job = batch->job;
    TestbedSlot *slot = testbed_pool_find(testbed->pool, &job->cell, error);
    if (!slot)
        return FALSE;
    if (!job->details)
        job->details = wifi_describe(testbed->context, &job->cell, slot->pki, &slot->parties);
    while (batch->next < batch->end)
        if (!run_one(testbed, slot, batch, error))
            return FALSE;
    return TRUE;
}

const Engine testbed_engine = {
    .name = "testbed",
    .block_runs = 5,
    .complete = complete,
    .estimate_s = estimate_s,
    .open = open_testbed,
    .run = run,
    .close = close_testbed,
};
