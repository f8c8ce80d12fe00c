/* A line is one source port towards a RADIUS server: UDP, or TLS over TCP (RFC 6614). It never blocks. */
#pragma once

#include <poll.h>

#include "protocols/eap/load/target.h"

typedef struct {
    int fd;
    SSL *tls; /* NULL for UDP */
    GByteArray *unsent;
    GByteArray *unread;
    gboolean wants_to_write;
    guint refusals; /* ICMP errors since the caller last set it to 0 */
    Failure broken; /* of a connection, for good */
} Line;

Line *line_open(const Target *target, GError **error);
void line_close(Line *line);

struct pollfd line_interest(const Line *line);

/* A datagram that cannot be sent is lost. */
void line_send(Line *line, Cursor packet);

/* Replaces `packet` with the next one, and gives the time at which it reached this machine; 0 where there is none. */
gint64 line_receive(Line *line, GByteArray *packet);

/* The datagrams that the kernel had no room for. */
guint line_count_drops(const Line *line);
