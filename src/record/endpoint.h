/* The addresses of a network interface, and of a socket on it. */
#pragma once

#include <glib.h>

enum { MAC_BYTES = 6 };

typedef struct {
    guint8 mac[MAC_BYTES];
    guint32 ipv4; /* in host order */
    guint16 port;
} Endpoint;
