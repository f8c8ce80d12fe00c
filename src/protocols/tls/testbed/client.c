#include "protocols/tls/testbed/client.h"

#include <errno.h>
#include <math.h>
#include <sys/prctl.h>

#include "base/clock.h"

/* For the warm-up's last packets to pass. */
enum { SETTLING_US = 2000 };

/* `number` is as in Ledger.entry_of_port. */
static void start(ClientPlan *plan, Pool *pool, Entry *entry, guint number, gint64 planned_ns)
{
    gint64 cpu_before_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
    entry_start(entry, 0);
    entry->started_ns = planned_ns ? planned_ns : clock_now_ns();
    int fd = tcp_connect(&plan->route);
    if (fd < 0) {
        call_fail_on_socket(entry, errno);
        entry->ended_ns = clock_now_ns();
        return;
    }
    plan->ledger->entry_of_port[tcp_own_port(fd)] = number;
    Call *call = g_new0(Call, 1);
    pool_add(pool, &call->connection, fd);
    call->entry = entry;
    call->hold = (DelayedWrite){&plan->holds, &call->connection, number ? plan->device_delay : (DeviceDelay){0}};
    call->cpu_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_before_ns;
}

static void end(ClientPlan *plan, Pool *pool, Call *call)
{
    call_finish(&plan->caller, call);
    delayed_write_cancel(&call->hold);
    pool_drop(pool, &call->connection);
}

static void advance(ClientPlan *plan, Pool *pool, Call *call)
{
    if (call_advance(&plan->caller, call))
        pool_touch(pool, &call->connection);
    else
        end(plan, pool, call);
}

static void turn(ClientPlan *plan, Pool *pool, gint64 longest_ns)
{
    gint64 held_ns = holds_wait_ns(&plan->holds);
    int count = pool_wait(pool, MIN(longest_ns, held_ns), plan->timeout_ns);
    for (int i = 0; i < count; i++)
        advance(plan, pool, pool->ready[i].data.ptr);
    for (Connection *released; (released = holds_release(&plan->holds));)
        advance(plan, pool, (Call *)released);
    /* A full list may have left out a connection that has just been established. */
    for (Call *call; count < POOL_MOST_EVENTS && (call = (Call *)pool_find_stalled(pool, plan->timeout_ns));) {
        call_time_out(call, plan->timeout_ns);
        end(plan, pool, call);
    }
}

/* A second handshake warms up the code that resumes. One that fails stands as this worker's first attempt, so that
 * no time-out goes uncounted. Gives whether they completed. */
static gboolean warm_up(ClientPlan *plan, Pool *pool)
{
    /* The first write to each page of the ledger costs a fault, which is no part of a handshake. */
    for (guint i = plan->worker; i < plan->ledger->count; i += plan->workers)
        entry_start(&plan->ledger->entries[i], 0);
    Entry *entry = &plan->ledger->entries[plan->worker];
    for (int i = 0; i <= plan->caller.resumes && !entry->failure_id; i++)
        for (start(plan, pool, entry, 0, 0); pool->open.length > 0;)
            turn(plan, pool, G_MAXINT64);
    g_usleep(SETTLING_US);
    if (++plan->ledger->warm_workers == plan->workers)
        plan->ledger->began_ns = clock_now_ns();
    while (!plan->ledger->began_ns)
        g_usleep(50);
    return !entry->failure_id;
}

gboolean client_run(ClientPlan *plan, GError **error)
{
    Pool pool;
    if (!pool_open(&pool, error))
        return FALSE;
    prctl(PR_SET_TIMERSLACK, 1);
    Ledger *ledger = plan->ledger;
    guint next = plan->worker + (warm_up(plan, &pool) ? 0 : plan->workers);
    guint most_open = (plan->clients + plan->workers - 1 - plan->worker) / plan->workers;
    gint64 cpu_before_ns = clock_read_ns(CLOCK_PROCESS_CPUTIME_ID);
    while (next < ledger->count || pool.open.length > 0) {
        gint64 wait_ns = G_MAXINT64;
        for (; next < ledger->count && pool.open.length < most_open; next += plan->workers) {
            gint64 planned_ns =
                isnan(plan->arrivals) ? 0 : ledger->began_ns + (gint64)((double)(next * NS_PER_S) / plan->arrivals);
            gint64 early_ns = planned_ns - clock_now_ns();
            if (early_ns > 0) {
                wait_ns = early_ns;
                break;
            }
            start(plan, &pool, &ledger->entries[next], next + 1, planned_ns);
        }
        if (next < ledger->count || pool.open.length > 0)
            turn(plan, &pool, wait_ns);
    }
    ledger_add_usage(ledger, SIDE_CLIENT, cpu_before_ns);
    return TRUE;
}
