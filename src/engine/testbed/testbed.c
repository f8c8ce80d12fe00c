/* The testbed engine: the real daemons, with the links emulated by the relay. */
#include <math.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>

#include "base/clock.h"
#include "base/files.h"
#include "base/names.h"
#include "engine/crowd.h"
#include "engine/model/forecast.h"
#include "engine/testbed/settings.h"
#include "engine/testbed/wave.h"
#include "net/namespace.h"
#include "net/scratch.h"

/* hostapd's server holds at most 1,000 sessions, each for 5 s after its end; a fresh rig never gets there. */
enum { MOST_AUTHENTICATIONS = 900 };
enum { RIG_MEMORY_BYTES = 40 << 20, RIG_DESCRIPTORS = 12, MOST_RIGS = 160 };

/* Cells that differ only in their network share one. */
typedef struct {
    char *folder;
    const Pki *pki;
    Parties parties;
    Rig *rig; /* NULL while it is not running */
    gboolean resumes_every_time;
} Station;

typedef struct {
    Lab *lab;
    Scratch *scratch;
    Processors processors;
    GHashTable *stations; /* by the key of their cells */
    GQueue running;       /* of Station, the last used first */
    guint most_running;
    GRand *random;
} Testbed;

static gboolean find_parties(Lab *lab, const Cell *cell, Parties *parties, GError **error)
{
    for (Role role = 0; role < ROLE_COUNT; role++) {
        DaemonId id = rig_daemon(cell, role);
        const Daemon *daemon = lab_daemon(lab, id, error);
        if (!daemon || !limits_choose(lab->limits, role, intern_printf("%s-%s", daemon_names[id], daemon->version),
                                      &parties->roles[role], error))
            return FALSE;
    }
    return TRUE;
}

static gboolean complete(Lab *lab, Cell *cell, GError **error)
{
    Implementation asked;
    if (!limits_choose(lab->limits, ROLE_SERVER, cell->server, &asked, error))
        return FALSE;
    if (!names_equal(cell->server, asked.name))
        return error_input(error,
                           "the testbed runs the %s that is at hand. For %s add --engine model, or name its folder "
                           "with --daemons and ask for %s.",
                           asked.name, asked.label, asked.name);
    if (g_strcmp0(cell->limits, "none") == 0)
        return error_input(
            error,
            "the testbed cannot lift a daemon's limits. Add --engine model, or name patched builds with --daemons.");
    if (crowd_size(cell) > RIG_MOST_CLIENTS)
        return error_input(error, "the testbed runs at most %d supplicants. For more, add --engine model.",
                           RIG_MOST_CLIENTS);
    if (cell->access_points > 1 || !isnan(cell->workers))
        return error_input(error, "the testbed has one access point, and this machine's cores. For --access-points "
                                  "and --workers, add --engine model.");
    if (wifi_uses_radsec(cell) && !lab_daemon(lab, DAEMON_PROXY, error))
        return FALSE;
    cell->server = asked.name;
    cell->limits = NULL;
    cell->basis = "emulated";
    Parties parties;
    if (!wifi_complete(lab, cell, &asked, error) || !find_parties(lab, cell, &parties, error))
        return FALSE;
    const Implementation *supplicant = &parties.roles[ROLE_SUPPLICANT];
    if (cell->supplicant && !names_equal(cell->supplicant, supplicant->name) &&
        !names_equal(cell->supplicant, supplicant->label))
        return error_input(error, "the testbed runs %s. For %s add --engine model.", supplicant->label,
                           cell->supplicant);
    cell->supplicant = supplicant->label;
    return TRUE;
}

/* The model's view of the cell's first authentication, or of those that count. */
static Forecast *foresee(Lab *lab, Cell cell, gboolean first)
{
    cell.session = first ? "full" : cell.session;
    return forecast_new(lab, &cell, NULL);
}

static double estimate_s(Lab *lab, const Job *job)
{
    const double start_s = 0.15, between_s = 0.002, failure_s = 0.3;
    g_autoptr(Forecast) counted = foresee(lab, job->cell, FALSE), first = foresee(lab, job->cell, TRUE);
    if (!counted || !first)
        return job->runs * failure_s;
    first->network.access = first->network.backhaul = (Link){0};
    g_autoptr(Summary) attempt = forecast_run(counted, 3), priming = forecast_run(first, 1);
    if (attempt->completed == 0 || priming->completed == 0)
        return MIN(job->runs, 3) * failure_s;
    gboolean is_primed = wifi_is_resumed(&job->cell) && !first->network.dialect->resumes_twice;
    double primings = is_primed ? job->runs : 1;
    return start_s + job->runs * between_s +
           (job->runs * attempt->measures[MEASURE_TOTAL_NS].mean +
            primings * priming->measures[MEASURE_TOTAL_NS].mean) /
               NS_PER_S;
}

static void free_station(gpointer data)
{
    Station *station = data;
    g_clear_pointer(&station->rig, rig_free);
    g_free(station->folder);
    g_free(station);
}

static guint count_affordable_rigs(void)
{
    struct sysinfo machine = {0};
    struct rlimit files = {0};
    sysinfo(&machine);
    getrlimit(RLIMIT_NOFILE, &files);
    guint64 by_memory = (guint64)machine.totalram * machine.mem_unit / 4 / RIG_MEMORY_BYTES;
    return (guint)CLAMP(MIN(by_memory, files.rlim_cur / RIG_DESCRIPTORS - 4), 1, MOST_RIGS);
}

static gpointer open_testbed(Lab *lab, GError **error)
{
    g_autoptr(GError) cause = NULL;
    if (!namespace_gain_right(&cause)) {
        (void)error_fault(error, "%s. --engine model needs none.", cause->message);
        return NULL;
    }
    Scratch *scratch = lab->keep_folder ? NULL : scratch_new(error);
    if (!scratch && !lab->keep_folder)
        return NULL;
    Testbed *testbed = g_new(Testbed, 1);
    *testbed = (Testbed){lab,
                         scratch,
                         processors_divide(),
                         g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_station),
                         G_QUEUE_INIT,
                         count_affordable_rigs(),
                         g_rand_new()};
    return testbed;
}

static void close_testbed(gpointer state)
{
    Testbed *testbed = state;
    g_queue_clear(&testbed->running);
    g_hash_table_unref(testbed->stations);
    g_clear_pointer(&testbed->scratch, scratch_free);
    g_rand_free(testbed->random);
    g_free(testbed);
}

/* A folder that an earlier run left is never written to. */
static char *name_folder(const Testbed *testbed, const Cell *cell)
{
    g_autofree char *name = g_strjoin("_", cell->sig, cell->kem, cell->method, cell->session, cell->server, NULL);
    g_strcanon(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_", '-');
    const char *parent = testbed->scratch ? testbed->scratch->path : testbed->lab->keep_folder;
    char *folder = g_build_filename(parent, name, NULL);
    for (guint number = 2; g_file_test(folder, G_FILE_TEST_EXISTS); number++) {
        g_free(folder);
        folder = g_strdup_printf("%s/%s_%u", parent, name, number);
    }
    return folder;
}

static Station *find_station(Testbed *testbed, const Cell *cell, GError **error)
{
    g_autofree char *key = cell_key(cell, AXIS_ANY & ~AXIS_NETWORK);
    Station *station = g_hash_table_lookup(testbed->stations, key);
    if (station)
        return station;
    station = g_new0(Station, 1);
    g_hash_table_insert(testbed->stations, g_steal_pointer(&key), station);
    station->folder = name_folder(testbed, cell);
    station->pki = lab_pki(testbed->lab, cell, error);
    gboolean made = station->pki && find_parties(testbed->lab, cell, &station->parties, error) &&
                    settings_write(testbed->lab, cell, station->pki, &station->parties, station->folder, error);
    return made ? station : NULL;
}

static void stop(Testbed *testbed, Station *station)
{
    g_queue_remove(&testbed->running, station);
    g_clear_pointer(&station->rig, rig_free);
}

/* In rigs with one supplicant. */
static guint weigh(guint supplicants, gboolean has_proxies)
{
    return 1 + (supplicants + 2) / 4 + (guint)has_proxies;
}

static guint weigh_running(const Testbed *testbed)
{
    guint weight = 0;
    for (const GList *link = testbed->running.head; link; link = link->next) {
        const Rig *rig = ((const Station *)link->data)->rig;
        weight += rig ? weigh(rig->size, rig->has_proxies) : 0;
    }
    return weight;
}

static gboolean keep_running(Testbed *testbed, Station *station, const Cell *cell, GError **error)
{
    guint size = crowd_size(cell);
    if (station->rig && station->rig->authentications + 2 * (size - 1) >= MOST_AUTHENTICATIONS)
        stop(testbed, station);
    g_queue_remove(&testbed->running, station);
    while (testbed->running.length > 0 &&
           weigh_running(testbed) + weigh(size, wifi_uses_radsec(cell)) > testbed->most_running)
        stop(testbed, g_queue_peek_tail(&testbed->running));
    g_queue_push_head(&testbed->running, station);
    if (!station->rig)
        station->rig = rig_start(testbed->lab, cell, station->folder, &testbed->processors, error);
    return station->rig != NULL;
}

static gboolean authenticate(Testbed *testbed, Station *station, const WavePlan *wave, GError **error)
{
    processors_use(&testbed->processors.relay);
    gboolean ran = wave_run(wave, station->rig, error);
    processors_use(&testbed->processors.all);
    for (const Attempt *attempt = wave->attempts; attempt < wave->attempts + wave->count; attempt++)
        attempt->supplicant->has_ticket =
            attempt->succeeded && (!attempt->trace.tls.resumed || station->resumes_every_time);
    return ran;
}

static Failure judge(Lab *lab, const Station *station, const Job *job, const Attempt *attempt)
{
    const Sample *sample = &attempt->sample;
    if (attempt->succeeded) {
        Failure failure = diagnosis_verify(&sample->negotiated, job->cell.kem, wifi_is_resumed(&job->cell));
        if (!failure.id && !sample->negotiated.resumed && !sample->negotiated.sig)
            return (Failure){FAILURE_DOWNGRADE, "The supplicant did not verify the server certificate that was set up.",
                             "Check that these builds read their configuration files unchanged."};
        return failure;
    }
    Failure stall =
        crowd_timeout(&attempt->trace, job->timeout_ns, attempt->counts, attempt_was_forgotten(attempt, station->rig));
    if (attempt->trace.outcome == OUTCOME_SUCCESS)
        stall = (Failure){FAILURE_REJECTED, "The server accepted the client, but the supplicant did not accept that.",
                          "--keep DIR saves the supplicant's log, which says why."};
    g_autoptr(Forecast) forecast = foresee(lab, job->cell, !attempt->trace.tls.resumed);
    Demand demand = forecast ? forecast_demand(forecast, NULL) : (Demand){0};
    Failure failure = diagnosis_explain(&attempt->trace, &station->parties, &demand, stall);
    if (attempt->alert && !failure_is_limit(&failure))
        return (Failure){FAILURE_TLS_ALERT, intern_printf("The supplicant reports a TLS alert: %s.", attempt->alert),
                         DIAGNOSIS_ALERT_FIX};
    return failure;
}

/* A fresh rig is warmed up, and a resumed attempt needs a ticket. Both take an authentication that is not counted and
 * has no link delay. If that one fails, it stands as the attempt, since its fate does not depend on the link. */
static gboolean prepare(Testbed *testbed, Station *station, const Job *job, Attempt *attempt, gint64 *priming_ns,
                        GError **error)
{
    RigClient *supplicant = attempt->supplicant;
    gboolean resumed = wifi_is_resumed(&job->cell);
    attempt->succeeded = TRUE;
    /* The second authentication warms up the code that resumes. */
    for (guint i = 0; attempt->succeeded && i < 3 &&
                      (supplicant->authentications <= (guint)resumed || (resumed && !supplicant->has_ticket));
         i++) {
        gboolean had_resumed = supplicant->authentications > 0 && !supplicant->has_ticket;
        if (!authenticate(testbed, station, &(WavePlan){attempt, 1}, error))
            return FALSE;
        if (attempt->succeeded)
            *priming_ns += attempt->sample.measures[MEASURE_TOTAL_NS];
        if (attempt->succeeded && had_resumed && attempt->trace.tls.resumed)
            supplicant->has_ticket = station->resumes_every_time = TRUE;
        else if (attempt->succeeded && had_resumed && attempt->trace.tls.resumption_offered)
            wifi_note_half_resumption(testbed->lab, &station->parties.roles[ROLE_SERVER]);
    }
    return TRUE;
}

/* Real clients have a processor each. */
static void note_shortage(Lab *lab, const Cell *cell, const Attempt *attempts)
{
    gint64 waited_ns = 0, total_ns = 0;
    for (const Attempt *attempt = attempts; attempt < attempts + crowd_size(cell); attempt++) {
        const gint64 *measures = attempt->sample.measures;
        waited_ns += attempt->succeeded ? measures[MEASURE_CLIENT_NS] - measures[MEASURE_CLIENT_CPU_NS] : 0;
        total_ns += attempt->succeeded ? measures[MEASURE_TOTAL_NS] : 0;
    }
    g_autofree char *suite = cell_suite(cell);
    if (crowd_size(cell) > 1 && !cell->device && waited_ns > total_ns / 10)
        findings_add(lab->findings,
                     (Finding){"testbed-overloaded", SEVERITY_MEDIUM,
                               intern_printf("%s, %u clients", suite, crowd_size(cell)),
                               "The supplicants spent over a tenth of the time waiting for this machine's processors, "
                               "which they share with the access point and the server. The times are too long.",
                               "Use a machine with more cores, or --engine model, where each client has its own."});
}

static gboolean run_together(Testbed *testbed, Station *station, const Batch *batch, Attempt *attempts, GError **error)
{
    const Cell *cell = &batch->job->cell;
    Stretch stretch;
    if (!stretch_measure(testbed->lab, cell, &stretch, error))
        return FALSE;
    batch_seed(batch, testbed->random);
    WavePlan wave = {attempts, crowd_size(cell), crowd_busy(cell), testbed->random};
    for (Attempt *attempt = attempts; attempt < attempts + wave.count; attempt++) {
        attempt->access = link_new_access(testbed->lab->links, cell, testbed->random);
        attempt->backhaul = link_new_backhaul(cell);
        attempt->stretch = stretch;
    }
    if (!authenticate(testbed, station, &wave, error))
        return FALSE;
    for (Attempt *attempt = attempts; crowd_is_present(cell) && attempt < attempts + wave.count; attempt++)
        crowd_add_counts(&attempt->sample, attempt->counts);
    note_shortage(testbed->lab, cell, attempts);
    return TRUE;
}

static gboolean deliver(Testbed *testbed, const Station *station, Batch *batch, Attempt *attempt, gint64 priming_ns,
                        GError **error)
{
    attempt->sample.measures[MEASURE_PRIMING_NS] = priming_ns;
    attempt->sample.failure = judge(testbed->lab, station, batch->job, attempt);
    return batch->deliver(batch, &attempt->sample, attempt->events, error);
}

static gboolean run_wave(Testbed *testbed, Station *station, Batch *batch, Attempt *attempts, GError **error)
{
    const Job *job = batch->job;
    guint size = crowd_size(&job->cell);
    gint64 priming_ns[RIG_MOST_CLIENTS] = {0};
    for (guint i = 0; i < size; i++) {
        attempts[i] =
            (Attempt){testbed->lab, station->pki, &station->parties, job->timeout_ns, &station->rig->supplicants[i]};
        if (!prepare(testbed, station, job, &attempts[i], &priming_ns[i], error))
            return FALSE;
        if (!attempts[i].succeeded)
            return deliver(testbed, station, batch, &attempts[i], priming_ns[i], error);
    }
    gboolean ran = run_together(testbed, station, batch, attempts, error);
    for (guint i = 0, count = crowd_count_wave(batch); ran && i < count && batch->next < batch->end; i++)
        ran = deliver(testbed, station, batch, &attempts[i], priming_ns[i], error);
    return ran;
}

static gboolean run_one(Testbed *testbed, Station *station, Batch *batch, GError **error)
{
    guint size = crowd_size(&batch->job->cell);
    g_autofree Attempt *attempts = g_new0(Attempt, size);
    gboolean ran =
        keep_running(testbed, station, &batch->job->cell, error) && run_wave(testbed, station, batch, attempts, error);
    gboolean all_succeeded = TRUE;
    for (guint i = 0; i < size; i++) {
        all_succeeded &= attempts[i].succeeded;
        attempt_clear(&attempts[i]);
    }
    /* After a failure the supplicant and the access point would both hold off for a minute. */
    if (!all_succeeded)
        stop(testbed, station);
    return ran;
}

static gboolean run(gpointer state, Batch *batch, GError **error)
{
    Testbed *testbed = state;
    Job *job = batch->job;
    Station *station = find_station(testbed, &job->cell, error);
    if (!station)
        return FALSE;
    if (!job->details)
        job->details = wifi_describe(testbed->lab, &job->cell, station->pki, &station->parties);
    while (batch->next < batch->end)
        if (!run_one(testbed, station, batch, error))
            return FALSE;
    return TRUE;
}

const Engine testbed_engine = {"testbed", "wifi", 5, FALSE, complete, estimate_s, open_testbed, run, close_testbed};
