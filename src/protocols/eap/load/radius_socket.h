/* One source port towards a RADIUS server: UDP, or TLS over TCP (RFC 6614). It never blocks. */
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
void radius_socket_close(RadiusSocket *radius);

struct pollfd radius_socket_interest(const RadiusSocket *radius);

/* A datagram that cannot be sent is lost. */
void radius_socket_send(RadiusSocket *radius, Cursor packet);

/* Replaces `packet` with the next one, and returns when it reached this machine, or 0 if there is none. */
gint64 radius_socket_receive(RadiusSocket *radius, GByteArray *packet);
