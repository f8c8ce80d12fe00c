#include "protocols/eap/model/fitting.h"

#include <math.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/child.h"
#include "base/clock.h"
#include "base/files.h"
#include "crypto/operations.h"
#include "net/interference.h"
#include "net/processors.h"
#include "protocols/eap/model/network.h"
#include "protocols/eap/scenarios.h"
#include "protocols/eap/wifi/contention.h"
#include "record/statistics.h"
#include "store/store.h"

/* What an echo takes on the machine that the daemons' times were fitted on. */
#define USUAL_ECHO_NS (58 * NS_PER_US)

/* Long enough for the sleeper's processor to go idle, as it does while a frame is on the air. */
#define PAUSE_NS (500 * NS_PER_US)

/* On a busy or very slow machine each probe stops early. */
#define MOST_ECHOES_NS (300 * NS_PER_MS)
#define MOST_OPERATION_NS (50 * NS_PER_MS)

enum { ECHOES = 80, OPERATIONS = 15, PACKET_BYTES = 1024, SYSTEM_CALLS = 20 };

/* Their times do not depend on the key, and OpenSSL has them all. */
static const struct {
    AlgorithmKind kind;
    const char *name;
} references[] = {{ALGORITHM_SIGNATURE, "ECDSA-P256"},
                  {ALGORITHM_SIGNATURE, "ML-DSA-44"},
                  {ALGORITHM_KEM, "X25519"},
                  {ALGORITHM_KEM, "ML-KEM-768"}};

/* How long a fit is used. One from a busy machine serves only until a better one can be had. */
enum { CLEAN_LIFE_S = 24 * 3600, DISTURBED_LIFE_S = 600 };

/* Larger than even an emulated processor on a busy host needs, so a fit with this scale counts as damaged. */
enum { FIT_MOST_SCALE = 10000 };

#define MILLION 1e6

/* As a daemon does: sleeps for a packet, checks it, makes some system calls, and sends an authenticated one. */
static int echo(gpointer data)
{
    int port = *(const int *)data;
    guint8 packet[PACKET_BYTES];
    while (poll(&(struct pollfd){port, POLLIN}, 1, -1) > 0 && recv(port, packet, sizeof packet, 0) > 0) {
        for (int i = 0; i < 2; i++)
            g_free(g_compute_hmac_for_data(G_CHECKSUM_MD5, packet, 16, packet, sizeof packet));
        for (int i = 0; i < SYSTEM_CALLS; i++)
            (void)getppid();
        send(port, packet, sizeof packet, MSG_NOSIGNAL);
    }
    return 0;
}

/* Like the testbed's relay it spins, if the other side has a processor of its own. */
static gboolean exchange(int port, gboolean spins, gint64 until_ns)
{
    guint8 packet[PACKET_BYTES] = {0};
    if (send(port, packet, sizeof packet, MSG_NOSIGNAL) < 0)
        return FALSE;
    while (clock_now_ns() < until_ns)
        if (poll(&(struct pollfd){port, POLLIN}, 1, spins ? 0 : 1) > 0)
            return recv(port, packet, sizeof packet, 0) > 0;
    return FALSE;
}

static Distribution time_echoes(int port, gboolean spins)
{
    gint64 times_ns[ECHOES], until_ns = clock_now_ns() + MOST_ECHOES_NS;
    gsize count = 0;
    for (; count < ECHOES; count++) {
        gint64 began_ns = clock_now_ns() + PAUSE_NS;
        while (clock_now_ns() < began_ns)
            continue;
        began_ns = clock_now_ns();
        if (!exchange(port, spins, until_ns))
            break;
        times_ns[count] = clock_now_ns() - began_ns;
    }
    return statistics_describe(times_ns, count);
}

/* NAN where no process can be started. */
static double probe_handling(gboolean *is_disturbed)
{
    int ports[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ports) != 0)
        return NAN;
    Processors processors = processors_divide();
    gboolean spins = processors_are_several();
    g_autoptr(Child) child = child_fork(&(ChildSettings){.processors = &processors.others}, echo, &ports[1], NULL);
    close(ports[1]);
    processors_use(&processors.relay);
    gint64 waited_ns = interference_wait_ns(getpid());
    Interference start = interference_begin();
    Distribution echoes = time_echoes(ports[0], spins);
    processors_use(&processors.all);
    *is_disturbed = interference_spoiled(start, interference_wait_ns(getpid()) - waited_ns +
                                                    (child ? interference_wait_ns(child->pid) : 0));
    close(ports[0]);
    /* Other work only adds waits, and the quickest echoes are those that met none. */
    return (*is_disturbed ? echoes.least : echoes.median) / USUAL_ECHO_NS;
}

/* In the thread's own CPU time, which other work does not add to. NAN where the operation fails. */
static double time_check_ns(const Library *library, const Algorithm *algorithm)
{
    g_autoptr(Operations) operations = operations_new(library, algorithm, algorithm->provider, NULL);
    return operations ? operations_median_ns(operations, OPERATION_CHECK, CLOCK_THREAD_CPUTIME_ID, OPERATIONS,
                                             MOST_OPERATION_NS)
                      : NAN;
}

/* The geometric mean over the references. */
static double probe_crypto(const Catalog *catalog)
{
    g_autoptr(Library) library = library_new_for_provider(catalog->providers->pdata[0], NULL);
    double product = library ? 1 : NAN;
    for (gsize i = 0; library && i < G_N_ELEMENTS(references); i++) {
        const Algorithm *algorithm = catalog_find(catalog, references[i].kind, references[i].name);
        product *= time_check_ns(library, algorithm) / algorithm->typical_ns[OPERATION_CHECK];
    }
    return pow(product, 1.0 / G_N_ELEMENTS(references));
}

static double rounded(double scale)
{
    return fmax(round(scale * 100), 1) / 100;
}

/* Times, in some tens of milliseconds, what a daemon does with a packet and what the cryptography takes. Only the
 * kernel and libraries are timed, so the result does not depend on how pqtoll was compiled. */
static Fit run_probes(const Catalog *catalog)
{
    gboolean is_disturbed = FALSE;
    double crypto = probe_crypto(catalog), handling = probe_handling(&is_disturbed);
    is_disturbed |= !(crypto > 0 && handling > 0);
    crypto = crypto > 0 ? crypto : 1;
    handling = handling > 0 ? handling : crypto;
    /* A daemon's other work is computation, but on caches that are as cold as at its wake-up. */
    return (Fit){g_intern_static_string("probes"), rounded(handling), rounded(sqrt(handling * crypto)), rounded(crypto),
                 is_disturbed};
}

static json_t *fit_to_json(const Fit *fit)
{
    return json_pack("{ss? so so so sb}", "source", fit->source, "handling_scale", json_figure(fit->handling_scale),
                     "work_scale", json_figure(fit->work_scale), "crypto_scale", json_figure(fit->crypto_scale),
                     "disturbed", fit->is_disturbed);
}

static gboolean is_scale(double number)
{
    return number > 0 && number < FIT_MOST_SCALE;
}

/* Returns FIT_NONE where `value` is NULL, or not a fit. */
static Fit fit_from_json(json_t *value)
{
    Fit fit = FIT_NONE;
    if (json_unpack(value, "{ss sF sF sF sb}", "source", &fit.source, "handling_scale", &fit.handling_scale,
                    "work_scale", &fit.work_scale, "crypto_scale", &fit.crypto_scale, "disturbed",
                    &fit.is_disturbed) != 0 ||
        !is_scale(fit.handling_scale) || !is_scale(fit.work_scale) || !is_scale(fit.crypto_scale))
        return FIT_NONE;
    fit.source = g_intern_string(fit.source);
    return fit;
}

/* Hosts may share a home folder, and a virtual machine may boot on another processor. */
static char *describe_machine(void)
{
    g_autofree char *boot = NULL;
    g_file_get_contents("/proc/sys/kernel/random/boot_id", &boot, NULL, NULL);
    return g_strdup_printf("%s, %u processors, OpenSSL %s, pqtoll %s", boot ? g_strstrip(boot) : "",
                           g_get_num_processors(), OpenSSL_version(OPENSSL_VERSION_STRING), PQTOLL_VERSION);
}

static Fit read_cached(const char *path, const char *machine, gint64 *age_s)
{
    g_autoptr(json_t) cached = json_load_file(path, 0, NULL);
    *age_s = g_get_real_time() / G_USEC_PER_SEC - (gint64)json_number_value(json_object_get(cached, "unix_s"));
    gboolean is_ours = g_strcmp0(json_string_value(json_object_get(cached, "machine")), machine) == 0;
    return fit_from_json(is_ours && *age_s >= 0 ? json_object_get(cached, "fit") : NULL);
}

/* Without a cache that can be written, each command makes its own fit. */
static void write_cached(const char *folder, const char *name, const char *machine, const Fit *fit)
{
    g_autoptr(json_t) cached = json_pack("{ss sI so}", "machine", machine, "unix_s",
                                         (json_int_t)(g_get_real_time() / G_USEC_PER_SEC), "fit", fit_to_json(fit));
    g_autofree char *text = json_dumps(cached, JSON_INDENT(1) | JSON_REAL_PRECISION(15));
    if (!text || !files_make_folder(folder, 0700, NULL) || !files_write(folder, name, text, 0644, NULL))
        g_debug("the model's fit cannot be kept in %s", folder);
}

static Fit find_fit(const Catalog *catalog)
{
    g_autofree char *folder = g_build_filename(g_get_user_cache_dir(), "pqtoll", NULL);
    g_autofree char *name = g_strdelimit(g_strdup_printf("fit-%s.json", g_get_host_name()), "/", '_');
    g_autofree char *path = g_build_filename(folder, name, NULL), *machine = describe_machine();
    gint64 age_s = 0;
    Fit cached = read_cached(path, machine, &age_s);
    if (cached.source && age_s < (cached.is_disturbed ? DISTURBED_LIFE_S : CLEAN_LIFE_S))
        return cached;
    Fit fresh = run_probes(catalog);
    if (fresh.is_disturbed && cached.source && !cached.is_disturbed)
        return cached;
    write_cached(folder, name, machine, &fresh);
    return fresh;
}

static void fitting_set(RunContext *context, Fit fit)
{
    json_object_set_new(context->provenance, "fit", fit_to_json(&fit));
}

void fitting_ensure(RunContext *context)
{
    if (!json_object_get(context->provenance, "fit"))
        fitting_set(context, find_fit(context->catalog));
}

Fit fitting_get(const RunContext *context)
{
    return fit_from_json(json_object_get(context->provenance, "fit"));
}

/* A run from before there were probes has no fit but that of its --calibration. */
void fitting_resume(RunContext *context, const json_t *stored)
{
    if (!json_object_get(stored, "handling_scale"))
        fitting_set(context, fit_from_json(json_object_get(stored, "fit")));
}

/* In millionths. The access point does no public-key work, so its time shows what waking a daemon costs on that
 * machine. */
static GArray *list_scales(const Software *software, const Results *results)
{
    GArray *scales = array_new(gint64);
    for (guint i = 0; i < results->summaries->len; i++) {
        const Summary *summary = results->summaries->pdata[i];
        double round_ns = summary->measures[MEASURE_AP_NS].median / summary->measures[MEASURE_ROUND_TRIPS].median;
        double air_ns =
            fmax(summary->measures[MEASURE_AIR_NS].median / summary->measures[MEASURE_ROUND_TRIPS].median, 0);
        double usual_ns = (double)network_usual_ap_round_ns(software, air_ns, summary->cell.backhaul_ns);
        if (summary->cell.type == &wifi_cell_type && g_str_equal(summary->cell.engine, testbed_engine.name) &&
            !contention_is_present(&summary->cell) && summary->completed > 0 && !summary_is_disturbed(summary) &&
            round_ns > 0)
            array_add(scales, gint64, llround(MILLION * round_ns / usual_ns));
    }
    return scales;
}

gboolean fitting_calibrate(const Options *whole, RunContext *context, GError **error)
{
    const char *path = options_text(whole, "calibration");
    if (!path)
        return TRUE;
    g_autoptr(GPtrArray) databases = g_ptr_array_new_with_free_func((GDestroyNotify)database_close);
    g_autoptr(Results) results = results_new();
    if (!collection_read((const char *[]){path, NULL}, (const CellType *const[]){&wifi_cell_type, NULL}, databases,
                         results, error))
        return FALSE;
    g_autoptr(GArray) scales = list_scales(context->software, results);
    if (scales->len == 0)
        return error_input(
            error,
            "--calibration: %s has no undisturbed, completed authentication of a lone client on the testbed. Make "
            "some with: pqtoll wifi --db FILE",
            path);
    double scale = statistics_describe((gint64 *)scales->data, scales->len).median / MILLION;
    if (!is_scale(scale))
        return error_input(error,
                           "--calibration: the access point in %s took %g times the usual time, which the model cannot "
                           "be fitted to. Measure again on a quiet machine.",
                           path, scale);
    fitting_ensure(context);
    fitting_set(context, (Fit){g_intern_static_string("calibration"), scale, scale, fitting_get(context).crypto_scale});
    json_object_set_new(context->provenance, "handling_scale", json_figure(scale));
    /* The probes' fit differs from run to run, so only a calibration sets a run apart. */
    g_string_append_printf(context->digest_suffix, "%.3f", scale);
    return TRUE;
}
