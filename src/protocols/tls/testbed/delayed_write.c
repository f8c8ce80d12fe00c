#include "protocols/tls/testbed/delayed_write.h"

#include "base/clock.h"

/* What the client writes once it has read anything is its second flight. */
static long watch_writes(BIO *socket, int operation, const char *bytes G_GNUC_UNUSED, size_t size G_GNUC_UNUSED,
                         int number G_GNUC_UNUSED, long wide G_GNUC_UNUSED, int result, size_t *done G_GNUC_UNUSED)
{
    if (operation != BIO_CB_WRITE)
        return result;
    DelayedWrite *hold = (DelayedWrite *)BIO_get_callback_arg(socket);
    gboolean is_second = BIO_number_read(socket) > 0;
    gint64 *due_ns = is_second ? &hold->device_delay.finish_ns : &hold->device_delay.hello_ns;
    if (*due_ns > 0) {
        hold->device_delay.busy_until_ns = clock_now_ns() + *due_ns;
        hold->held_ns += *due_ns;
        *due_ns = 0;
        hold->queue = &hold->holds->waiting[is_second];
        g_queue_push_tail(hold->queue, hold);
    }
    if (!hold->queue)
        return result;
    BIO_clear_retry_flags(socket);
    BIO_set_retry_write(socket);
    return -1;
}

void delayed_write_attach(DelayedWrite *hold)
{
    if (hold->device_delay.hello_ns + hold->device_delay.finish_ns == 0)
        return;
    BIO *socket = SSL_get_wbio(hold->connection->tls);
    BIO_set_callback_arg(socket, (char *)hold);
    BIO_set_callback_ex(socket, watch_writes);
}

void delayed_write_cancel(DelayedWrite *hold)
{
    if (hold->queue)
        g_queue_remove(hold->queue, hold);
}

static DelayedWrite *find_next(const Holds *holds)
{
    DelayedWrite *next = NULL;
    for (guint flight = 0; flight < DELAYED_WRITE_FLIGHTS; flight++) {
        DelayedWrite *first = holds->waiting[flight].head ? holds->waiting[flight].head->data : NULL;
        next = first && (!next || first->device_delay.busy_until_ns < next->device_delay.busy_until_ns) ? first : next;
    }
    return next;
}

gint64 holds_wait_ns(const Holds *holds)
{
    const DelayedWrite *next = find_next(holds);
    return next ? next->device_delay.busy_until_ns - clock_now_ns() : G_MAXINT64;
}

Connection *holds_release(Holds *holds)
{
    if (holds_wait_ns(holds) > 0)
        return NULL;
    DelayedWrite *next = find_next(holds);
    g_queue_pop_head(g_steal_pointer(&next->queue));
    return next->connection;
}
