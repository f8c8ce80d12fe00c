/* The open connections of one process, client or server: which are ready, and which has been still for longest. */
#pragma once

#include <openssl/ssl.h>
#include <sys/epoll.h>

#include "base/error.h"

enum { POOL_MOST_EVENTS = 64 };

/* The first member of a larger structure from g_malloc. */
typedef struct {
    int fd;
    SSL *tls; /* or NULL */
    gint64 active_ns;
    GList link;
} Connection;

typedef struct {
    int poller;
    GQueue open; /* the stillest first */
    struct epoll_event ready[POOL_MOST_EVENTS];
} Pool;

MUST_USE gboolean pool_open(Pool *pool, GError **error);

/* A connection is reported when its state changes, so its owner goes on until it would block. */
void pool_add(Pool *pool, Connection *connection, int fd);
void pool_touch(Pool *pool, Connection *connection);

/* Closes and frees it. */
void pool_drop(Pool *pool, Connection *connection);

/* Fills `ready`, and gives their count. Returns in time for the next connection that may have stalled. */
int pool_wait(Pool *pool, gint64 longest_ns, gint64 timeout_ns);

/* One that has been still for so long, or NULL. A peer that acknowledges what is being sent to it is not still. */
Connection *pool_find_stalled(Pool *pool, gint64 timeout_ns);

/* After an OpenSSL call on it that gave this result. */
gboolean connection_would_block(const Connection *connection, int result);
