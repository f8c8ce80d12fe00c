#include "protocols/tls/testbed/client.h"

#include "base/clock.h"

static gboolean open_pool(IpBlock *block, GError **error)
{
    return pool_open(&((TlsBlock *)block->state)->pool, error);
}

/* A warm-up is not held back for the device. */
static void start(IpBlock *block, AttemptResult *entry, int fd, gint64 cpu_before_ns)
{
    TlsBlock *tls = block->state;
    ClientAttempt *attempt = g_new0(ClientAttempt, 1);
    pool_add(&tls->pool, &attempt->connection, fd);
    attempt->entry = entry;
    attempt->delayed = (DelayedWrite){&tls->writes, &attempt->connection,
                                      block->results->began_ns ? tls->device_delay : (DeviceDelay){0}};
    attempt->cpu_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_before_ns;
}

static void end(TlsBlock *tls, ClientAttempt *attempt)
{
    client_attempt_finish(&tls->client, attempt);
    delayed_write_cancel(&attempt->delayed);
    pool_drop(&tls->pool, &attempt->connection);
}

static void advance_one(TlsBlock *tls, ClientAttempt *attempt)
{
    if (client_attempt_advance(&tls->client, attempt))
        pool_touch(&tls->pool, &attempt->connection);
    else
        end(tls, attempt);
}

static guint advance(IpBlock *block, gint64 longest_ns)
{
    TlsBlock *tls = block->state;
    gint64 held_ns = delayed_writes_wait_ns(&tls->writes);
    int count = pool_wait(&tls->pool, MIN(longest_ns, held_ns), block->timeout_ns);
    for (int i = 0; i < count; i++)
        advance_one(tls, tls->pool.ready[i].data.ptr);
    for (Connection *released; (released = delayed_writes_release(&tls->writes));)
        advance_one(tls, (ClientAttempt *)released);
    /* A full list may have left out a connection that has just been established. */
    for (ClientAttempt *attempt;
         count < POOL_MOST_EVENTS && (attempt = (ClientAttempt *)pool_find_stalled(&tls->pool, block->timeout_ns));) {
        client_attempt_time_out(attempt, block->timeout_ns);
        end(tls, attempt);
    }
    return tls->pool.open.length;
}

const IpClient tls_client = {.open = open_pool, .start = start, .advance = advance};
