#include "protocols/tls/testbed/client.h"

#include <errno.h>
#include <math.h>
#include <sys/prctl.h>

#include "base/clock.h"

/* For the warm-up's last packets to pass. */
enum { SETTLING_US = 2000 };

/* `number` is as in SharedResults.attempt_of_port. */
static void start(ClientSettings *settings, Pool *pool, AttemptResult *entry, guint number, gint64 planned_ns)
{
    gint64 cpu_before_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
    attempt_result_start(entry, 0);
    entry->started_ns = planned_ns ? planned_ns : clock_now_ns();
    int fd = tcp_connect(&settings->route);
    if (fd < 0) {
        client_attempt_fail_on_socket(entry, errno);
        entry->ended_ns = clock_now_ns();
        return;
    }
    settings->results->attempt_of_port[tcp_own_port(fd)] = number;
    ClientAttempt *attempt = g_new0(ClientAttempt, 1);
    pool_add(pool, &attempt->connection, fd);
    attempt->entry = entry;
    attempt->delayed =
        (DelayedWrite){&settings->writes, &attempt->connection, number ? settings->device_delay : (DeviceDelay){0}};
    attempt->cpu_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_before_ns;
}

static void end(ClientSettings *settings, Pool *pool, ClientAttempt *attempt)
{
    client_attempt_finish(&settings->client, attempt);
    delayed_write_cancel(&attempt->delayed);
    pool_drop(pool, &attempt->connection);
}

static void advance(ClientSettings *settings, Pool *pool, ClientAttempt *attempt)
{
    if (client_attempt_advance(&settings->client, attempt))
        pool_touch(pool, &attempt->connection);
    else
        end(settings, pool, attempt);
}

static void turn(ClientSettings *settings, Pool *pool, gint64 longest_ns)
{
    gint64 held_ns = delayed_writes_wait_ns(&settings->writes);
    int count = pool_wait(pool, MIN(longest_ns, held_ns), settings->timeout_ns);
    for (int i = 0; i < count; i++)
        advance(settings, pool, pool->ready[i].data.ptr);
    for (Connection *released; (released = delayed_writes_release(&settings->writes));)
        advance(settings, pool, (ClientAttempt *)released);
    /* A full list may have left out a connection that has just been established. */
    for (ClientAttempt *attempt;
         count < POOL_MOST_EVENTS && (attempt = (ClientAttempt *)pool_find_stalled(pool, settings->timeout_ns));) {
        client_attempt_time_out(attempt, settings->timeout_ns);
        end(settings, pool, attempt);
    }
}

/* A second handshake warms up the code that resumes. One that fails stands as this worker's first attempt, so that
 * no time-out goes uncounted. Gives whether they completed. */
static gboolean warm_up(ClientSettings *settings, Pool *pool)
{
    /* The first write to each page of the results costs a fault, which is no part of a handshake. */
    for (guint i = settings->worker; i < settings->results->count; i += settings->workers)
        attempt_result_start(&settings->results->attempts[i], 0);
    AttemptResult *entry = &settings->results->attempts[settings->worker];
    for (int i = 0; i <= settings->client.resumes && !entry->failure_id; i++)
        for (start(settings, pool, entry, 0, 0); pool->open.length > 0;)
            turn(settings, pool, G_MAXINT64);
    g_usleep(SETTLING_US);
    if (++settings->results->warm_workers == settings->workers)
        settings->results->began_ns = clock_now_ns();
    while (!settings->results->began_ns)
        g_usleep(50);
    return !entry->failure_id;
}

gboolean client_run(ClientSettings *settings, GError **error)
{
    Pool pool;
    if (!pool_open(&pool, error))
        return FALSE;
    prctl(PR_SET_TIMERSLACK, 1);
    SharedResults *results = settings->results;
    guint next = settings->worker + (warm_up(settings, &pool) ? 0 : settings->workers);
    guint most_open = (settings->clients + settings->workers - 1 - settings->worker) / settings->workers;
    gint64 cpu_before_ns = clock_read_ns(CLOCK_PROCESS_CPUTIME_ID);
    while (next < results->count || pool.open.length > 0) {
        gint64 wait_ns = G_MAXINT64;
        for (; next < results->count && pool.open.length < most_open; next += settings->workers) {
            gint64 planned_ns = isnan(settings->arrivals)
                                    ? 0
                                    : results->began_ns + (gint64)((double)(next * NS_PER_S) / settings->arrivals);
            gint64 early_ns = planned_ns - clock_now_ns();
            if (early_ns > 0) {
                wait_ns = early_ns;
                break;
            }
            start(settings, &pool, &results->attempts[next], next + 1, planned_ns);
        }
        if (next < results->count || pool.open.length > 0)
            turn(settings, &pool, wait_ns);
    }
    shared_results_add_usage(results, SIDE_CLIENT, cpu_before_ns);
    return TRUE;
}
