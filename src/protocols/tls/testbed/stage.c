#include "protocols/tls/testbed/stage.h"

#include <errno.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/interrupt.h"
#include "net/child.h"
#include "net/interference.h"
#include "net/processors.h"
#include "protocols/tls/testbed/server.h"

#define WATCH_NS (10 * NS_PER_MS)
#define LONGEST_DRAIN_NS (2 * NS_PER_S)

typedef struct {
    Stage *stage;
    ServerSettings server;
    Transit *transit;            /* NULL for a target that is reached directly */
    GArray *workers[SIDE_COUNT]; /* of GPid */
} Play;

static int be_server(gpointer data)
{
    const ServerSettings *plan = data;
    g_autoptr(GError) error = NULL;
    return server_run(plan, &error) ? 0 : shared_results_leave_error(plan->results, error);
}

static int be_client(gpointer data)
{
    ClientSettings *plan = data;
    g_autoptr(GError) error = NULL;
    return client_run(plan, &error) ? 0 : shared_results_leave_error(plan->results, error);
}

static gboolean check_status(const char *name, int status, GError **error)
{
    if (WIFSIGNALED(status))
        return error_fault(error, "the %s process died of signal %d (%s)", name, WTERMSIG(status),
                           g_strsignal(WTERMSIG(status)));
    return status == 0 || error_fault(error, "the %s process ended with status %d", name, WEXITSTATUS(status));
}

static gboolean reap(Play *play, Side side, int options, GError **error)
{
    GArray *workers = play->workers[side];
    for (guint i = workers->len; i-- > 0;) {
        int status = 0;
        if (waitpid(g_array_index(workers, GPid, i), &status, options) <= 0)
            continue;
        g_array_remove_index_fast(workers, i);
        if (!check_status(side_names[side], status, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean hire(Play *play, Side side, GError **error)
{
    ClientSettings *client = &play->stage->client;
    guint count = side == SIDE_CLIENT ? client->workers : (guint)play->stage->transit.cell->workers;
    for (client->worker = 0; client->worker < count; client->worker++) {
        GPid pid =
            side == SIDE_CLIENT ? child_fork(be_client, client, error) : child_fork(be_server, &play->server, error);
        if (!pid)
            return FALSE;
        g_array_append_val(play->workers[side], pid);
    }
    return TRUE;
}

static gboolean open_server(Play *play, GError **error)
{
    const Cell *cell = play->stage->transit.cell;
    Address *address = &play->stage->client.route.to;
    guint32 gateway = 0;
    if (cell->upf && address_read_ipv4(cell->upf_gateway, &gateway))
        *address = address_from_ipv4(gateway, 0);
    else if (!transit_enter_server(play->transit, address, error))
        return FALSE;
    g_autoptr(GError) cause = NULL;
    play->server.listener = tcp_listen(address, cell->congestion, &cause);
    return !cause || error_fault(error, "%s%s", cause->message,
                                 cell->upf ? ". --upf-gateway is this host's address beyond the UPF; if the UPF is on "
                                             "another host, run pqtoll serve there and add --target."
                                           : "");
}

static gboolean set_up(Play *play, GError **error)
{
    const TransitPlan *plan = &play->stage->transit;
    if ((plan->cell->upf && !transit_reach_upf(play->transit, error)) ||
        (play->server.context && !open_server(play, error)) ||
        (play->transit && !transit_enter_client(play->transit, error)))
        return FALSE;
    Processors processors = processors_divide();
    gboolean is_relayed = transit_is_relayed(plan->context->links, plan->cell);
    processors_use(is_relayed ? &processors.others : &processors.all);
    gboolean hired = (!play->server.context || hire(play, SIDE_SERVER, error)) && hire(play, SIDE_CLIENT, error);
    processors_use(is_relayed ? &processors.relay : &processors.all);
    return hired;
}

static gboolean perform(Play *play, GError **error)
{
    const TransitPlan *plan = &play->stage->transit;
    while (play->workers[SIDE_CLIENT]->len > 0) {
        if (play->transit)
            transit_carry(play->transit, clock_now_ns() + WATCH_NS);
        else
            g_usleep(WATCH_NS / NS_PER_US);
        if (!interrupt_check(error) || !reap(play, SIDE_CLIENT, WNOHANG, error) ||
            !reap(play, SIDE_SERVER, WNOHANG, error))
            return FALSE;
    }
    /* A capture, and a server beyond a real UPF, should see the last connections close. */
    gint64 until_ns = play->transit && (plan->context->dump || plan->cell->upf) ? clock_now_ns() + LONGEST_DRAIN_NS : 0;
    while (clock_now_ns() < until_ns && transit_carry(play->transit, clock_now_ns() + WATCH_NS))
        continue;
    return TRUE;
}

static void signal_workers(const Play *play, Side side, int number)
{
    for (guint i = 0; i < play->workers[side]->len; i++)
        kill(g_array_index(play->workers[side], GPid, i), number);
}

static int be_stage(gpointer data)
{
    Stage *stage = data;
    const Cell *cell = stage->transit.cell;
    SharedResults *results = stage->transit.results;
    /* The clients decide when to give up. */
    Play play = {stage,
                 {stage->server, -1, G_MAXINT64, results},
                 cell->target && !cell->upf ? NULL : transit_new(&stage->transit),
                 {g_array_new(FALSE, FALSE, sizeof(GPid)), g_array_new(FALSE, FALSE, sizeof(GPid))}};
    GError *error = NULL;
    gboolean performed = set_up(&play, &error) && perform(&play, &error);
    signal_workers(&play, SIDE_CLIENT, SIGKILL);
    signal_workers(&play, SIDE_SERVER, performed ? SIGTERM : SIGKILL);
    for (Side side = 0; side < SIDE_COUNT; side++)
        while (play.workers[side]->len > 0)
            reap(&play, side, 0, performed && !error ? &error : NULL);
    if (play.transit)
        transit_close(play.transit, error ? NULL : &error);
    results->wait_ns += interference_wait_ns(getpid());
    return shared_results_leave_error(results, error);
}

gboolean stage_run(Stage *stage, GError **error)
{
    const SharedResults *results = stage->transit.results;
    GPid pid = interrupt_check(error) ? child_fork(be_stage, stage, error) : 0;
    int status = 0;
    if (!pid)
        return FALSE;
    while (waitpid(pid, &status, 0) < 0 && errno == EINTR)
        kill(pid, SIGTERM);
    if (!results->error_code)
        return check_status("relay", status, error);
    g_set_error_literal(error, PQTOLL_ERROR, (int)results->error_code, results->error);
    return FALSE;
}
