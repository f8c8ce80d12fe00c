/* The tls engine: OpenSSL clients and a server in processes of their own, over the kernel's TCP. */
#include <math.h>

#include "base/clock.h"
#include "base/files.h"
#include "link/path.h"
#include "net/interference.h"
#include "net/namespace.h"
#include "protocols/tls/scenario.h"
#include "protocols/tls/testbed/contexts.h"
#include "protocols/tls/testbed/samples.h"
#include "protocols/tls/testbed/settings.h"
#include "protocols/tls/testbed/stage.h"

/* A block is long enough for each client to come round several times, or for an open loop's backlog to show. */
enum { LEAST_BLOCK_RUNS = 10, TURNS = 10, ROUNDS_OF_CLIENTS = 10, OPEN_LOOP_S = 30, MOST_BLOCK_RUNS = 100000 };

typedef struct {
    RunContext *context;
    GRand *random;
} Tls;

static guint count_block_runs(const Job *job, guint left)
{
    const Cell *cell = &job->cell;
    double steady = isnan(cell->arrivals) ? ROUNDS_OF_CLIENTS * cell->clients : OPEN_LOOP_S * cell->arrivals;
    guint runs = (guint)CLAMP(fmax(steady, ceil((double)job->runs / TURNS)), LEAST_BLOCK_RUNS, MOST_BLOCK_RUNS);
    return left < 2 * runs ? left : runs;
}

static double typical_s(const RunContext *context, AlgorithmKind kind, const char *name, guint first_operation)
{
    const Algorithm *algorithm = name ? catalog_find(context->catalog, kind, name) : NULL;
    double ns = 0;
    for (guint i = first_operation; algorithm && i < G_N_ELEMENTS(algorithm->typical_ns); i++)
        ns += algorithm->typical_ns[i];
    return ns / NS_PER_S;
}

static double estimate_s(RunContext *context, const Job *job)
{
    const Cell *cell = &job->cell;
    Path client = path_new_client(context->links, cell, NULL), server = path_new_server(context->links, cell, NULL);
    double work_s = 0.0007 + typical_s(context, ALGORITHM_KEM, cell->kem, 0) +
                    (1 + cell->own[AXIS_MUTUAL].number) * typical_s(context, ALGORITHM_SIGNATURE, cell->sig, 1);
    double mbps = client.mbps[DIRECTION_DOWN],
           sending_s = mbps > 0 ? (cell->own[AXIS_PAYLOAD].number + 8000) * 8e-6 / mbps : 0;
    double latency_s = work_s + sending_s + 6 * (double)(client.delay_ns + server.delay_ns) / NS_PER_S;
    double attempt_s = fmax(fmax(fmax(work_s, sending_s), latency_s / cell->clients), 1 / cell->arrivals);
    return job->runs * attempt_s + (0.05 + work_s) * job->runs / count_block_runs(job, job->runs);
}

static gpointer open_tls(RunContext *context, GError **error G_GNUC_UNUSED)
{
    return g_memdup2(&(Tls){context, g_rand_new()}, sizeof(Tls));
}

static void close_tls(gpointer state)
{
    g_rand_free(((Tls *)state)->random);
    g_free(state);
}

static json_t *describe(const RunContext *context, const Cell *cell, const Pki *pki)
{
    json_t *details = pki ? run_context_describe(context, cell, pki) : json_object();
    gboolean is_relayed = transit_is_relayed(context->links, cell);
    Path client = path_new_client(context->links, cell, NULL), server = path_new_server(context->links, cell, NULL);
    json_object_set_new(details, "path", is_relayed ? path_to_json(&client) : json_null());
    json_object_set_new(details, "server_path", is_relayed ? path_to_json(&server) : json_null());
    return details;
}

static gboolean keep_certificates(const RunContext *context, const Cell *cell, const Pki *pki, GError **error)
{
    if (!context->keep_folder || !pki || cell->pki)
        return TRUE;
    g_autofree char *parent = g_strdup_printf("%s/tls_%s_XXXXXX", context->keep_folder, cell->sig);
    return g_mkdtemp(parent) ? pki_write(pki, parent, error)
                             : error_fault(error, "cannot make a folder in %s", context->keep_folder);
}

static gboolean find_route(const Cell *cell, TcpRoute *route, GError **error)
{
    *route = (TcpRoute){.congestion = cell->congestion, .interface = cell->via};
    if ((cell->target || cell->upf) && !namespace_is_callers())
        return error_input(error, "--target and --upf use this host's network, which the Wi-Fi testbed has left. Run "
                                  "them in a study of their own.");
    return (!cell->target || address_resolve(cell->target, &route->to, error)) &&
           (!cell->via || address_of_interface(cell->via, route->to.any.sa_family, &route->from, error));
}

static char *write_request(const Cell *cell, const char *host)
{
    return g_strdup_printf("GET /%s HTTP/1.0\r\n%s\r\n",
                           cell->own[AXIS_PAYLOAD].number > 0 ? intern_printf("%.0f", cell->own[AXIS_PAYLOAD].number)
                                                              : "",
                           host ? intern_printf("Host: %s\r\n", host) : "");
}

static gboolean run(gpointer state, Batch *batch, GError **error)
{
    Tls *tls = state;
    RunContext *context = tls->context;
    Job *job = batch->job;
    const Cell *cell = &job->cell;
    batch->end = MAX(batch->end, batch->next + count_block_runs(job, job->runs - batch->next));
    g_autoptr(Contexts) contexts = contexts_new(context, cell, error);
    g_autoptr(SharedResults) results = contexts ? shared_results_new(batch->end - batch->next, error) : NULL;
    if (!results || (!job->details && !keep_certificates(context, cell, contexts->pki, error)))
        return FALSE;
    job->details = job->details ? job->details : describe(context, cell, contexts->pki);
    DeviceDelay device_delay;
    if (!device_delay_measure(context, cell, &device_delay, error))
        return FALSE;
    gint64 timeout_ns = job->timeout_ns + device_delay.hello_ns + device_delay.finish_ns;
    batch_seed(batch, tls->random);
    g_autofree char *request = write_request(cell, contexts->server_name);
    Stage stage = {
        .transit = {context, cell, results, tls->random, timeout_ns},
        .client = {.client = {contexts->sides[SIDE_CLIENT], context->catalog, contexts->server_name,
                              (gsize)cell->own[AXIS_PAYLOAD].number, request, g_str_equal(cell->session, "resumed")},
                   .results = results,
                   .clients = (guint)cell->clients,
                   .arrivals = cell->arrivals,
                   .timeout_ns = timeout_ns,
                   .device_delay = device_delay,
                   .workers = MIN((guint)fmin(cell->workers, cell->clients), results->count)},
        .server = contexts->sides[SIDE_SERVER],
    };
    Interference start = interference_begin();
    return find_route(cell, &stage.client.route, error) && stage_run(&stage, error) &&
           samples_deliver(context, results, interference_spoiled(start, results->wait_ns), batch, error);
}

const Engine tls_engine = {
    .name = "tls",
    .block_runs = 1,
    .is_quick = TRUE,
    .complete = tls_complete,
    .estimate_s = estimate_s,
    .open = open_tls,
    .run = run,
    .close = close_tls,
};
