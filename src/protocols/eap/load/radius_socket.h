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
} RadiusSocket;

RadiusSocket *radius_socket_open(const Target *target, GError **error);
void radius_socket_close(RadiusSocket *line);

struct pollfd radius_socket_interest(const RadiusSocket *line);

/* A datagram that cannot be sent is lost. */
void radius_socket_send(RadiusSocket *line, Cursor packet);

/* Replaces `packet` with the next one, and gives the time at which it reached this machine; 0 where there is none. */
gint64 radius_socket_receive(RadiusSocket *line, GByteArray *packet);

/* The datagrams that the kernel had no room for. */
guint radius_socket_count_drops(const RadiusSocket *line);
