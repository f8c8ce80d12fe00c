/* Emulates a slow device by delaying each of the client's flights. The wait uses no processor time, so that many such
 * clients do not slow each other. */
#pragma once

#include "protocols/tls/device_delay.h"
#include "protocols/tls/testbed/pool.h"

enum { DELAYED_WRITE_FLIGHTS = 2 };

/* The delayed writes of one process. Each flight has one delay, so its queue is in the order of time. Starts as zeros.
 */
typedef struct {
    GQueue waiting[DELAYED_WRITE_FLIGHTS];
} DelayedWrites;

/* One connection's delayed write. */
typedef struct {
    DelayedWrites *writes;
    Connection *connection;
    DeviceDelay device_delay;
    GQueue *queue;  /* the one that it waits in, or NULL */
    gint64 held_ns; /* so far */
} DelayedWrite;

/* Call it once the connection has its TLS and socket. Without a device delay it does nothing. */
void delayed_write_attach(DelayedWrite *delayed);

/* Call it before the connection is dropped. */
void delayed_write_cancel(DelayedWrite *delayed);

/* Returns the time until the next write is due, or G_MAXINT64 if none waits. */
gint64 delayed_writes_wait_ns(const DelayedWrites *writes);

/* Returns a connection whose delay is over, or NULL. */
Connection *delayed_writes_release(DelayedWrites *writes);
