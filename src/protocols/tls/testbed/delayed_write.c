#include "protocols/tls/testbed/delayed_write.h"

#include "base/clock.h"

/* What the client writes once it has read anything is its second flight. */
static long watch_writes(BIO *socket, int operation, const char *bytes G_GNUC_UNUSED, size_t size G_GNUC_UNUSED,
                         int number G_GNUC_UNUSED, long wide G_GNUC_UNUSED, int result, size_t *done G_GNUC_UNUSED)
{
    if (operation != BIO_CB_WRITE)
        return result;
    DelayedWrite *delayed = (DelayedWrite *)BIO_get_callback_arg(socket);
    gboolean is_second = BIO_number_read(socket) > 0;
    gint64 *due_ns = is_second ? &delayed->device_delay.finish_ns : &delayed->device_delay.hello_ns;
    if (*due_ns > 0) {
        delayed->device_delay.busy_until_ns = clock_now_ns() + *due_ns;
        delayed->held_ns += *due_ns;
        *due_ns = 0;
        delayed->queue = &delayed->writes->waiting[is_second];
        g_queue_push_tail(delayed->queue, delayed);
    }
    if (!delayed->queue)
        return result;
    BIO_clear_retry_flags(socket);
    BIO_set_retry_write(socket);
    return -1;
}

void delayed_write_attach(DelayedWrite *delayed)
{
    if (delayed->device_delay.hello_ns + delayed->device_delay.finish_ns == 0)
        return;
    BIO *socket = SSL_get_wbio(delayed->connection->tls);
    BIO_set_callback_arg(socket, (char *)delayed);
    BIO_set_callback_ex(socket, watch_writes);
}

void delayed_write_cancel(DelayedWrite *delayed)
{
    if (delayed->queue)
        g_queue_remove(delayed->queue, delayed);
}

static DelayedWrite *find_next(const DelayedWrites *writes)
{
    DelayedWrite *next = NULL;
    for (guint flight = 0; flight < DELAYED_WRITE_FLIGHTS; flight++) {
        DelayedWrite *first = writes->waiting[flight].head ? writes->waiting[flight].head->data : NULL;
        next = first && (!next || first->device_delay.busy_until_ns < next->device_delay.busy_until_ns) ? first : next;
    }
    return next;
}

gint64 delayed_writes_wait_ns(const DelayedWrites *writes)
{
    const DelayedWrite *next = find_next(writes);
    return next ? next->device_delay.busy_until_ns - clock_now_ns() : G_MAXINT64;
}

Connection *delayed_writes_release(DelayedWrites *writes)
{
    if (delayed_writes_wait_ns(writes) > 0)
        return NULL;
    DelayedWrite *next = find_next(writes);
    g_queue_pop_head(g_steal_pointer(&next->queue));
    return next->connection;
}
