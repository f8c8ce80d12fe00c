/* A client that stands for a slow device cannot write for a while before each flight. It waits without a processor, so
 * that many such clients do not slow each other. */
#pragma once

#include "protocols/tls/device_delay.h"
#include "protocols/tls/testbed/pool.h"

enum { DELAYED_WRITE_FLIGHTS = 2 };

/* Those of one process. Each flight has one delay, so its queue is in the order of time. Starts as zeros. */
typedef struct {
    GQueue waiting[DELAYED_WRITE_FLIGHTS];
} DelayedWrites;

/* One connection's. */
typedef struct {
    DelayedWrites *writes;
    Connection *connection;
    DeviceDelay device_delay;
    GQueue *queue;  /* the one that it waits in, or NULL */
    gint64 held_ns; /* so far */
} DelayedWrite;

/* Once the connection has its TLS and socket. Without a stretch it does nothing. */
void delayed_write_attach(DelayedWrite *delayed);

/* Before the connection is dropped. */
void delayed_write_cancel(DelayedWrite *delayed);

/* How long until the next may go on; G_MAXINT64 where none waits. */
gint64 delayed_writes_wait_ns(const DelayedWrites *writes);

/* One whose time is up, and which may write again; or NULL. */
Connection *delayed_writes_release(DelayedWrites *writes);
