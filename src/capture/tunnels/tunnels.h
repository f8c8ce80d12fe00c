/* Opens mirrors and tunnels: finds the inner frame or packet, or says that it cannot be read. */
#pragma once

#include "wire/packet.h"

/* The kind of number that names the next layer. */
typedef enum { NUMBER_LINK_TYPE, NUMBER_ETHERTYPE, NUMBER_GRE_TYPE, NUMBER_IP_PROTOCOL, NUMBER_UDP_PORT } Numbering;

typedef enum {
    TUNNEL_ABSENT, /* the bytes are of another protocol */
    TUNNEL_EMPTY,  /* a keep-alive or control message */
    TUNNEL_UNOPENED,
    TUNNEL_OPENED,
} TunnelResult;

typedef struct {
    Numbering numbering;
    guint number;
    Cursor bytes;
    const char *name; /* why it cannot be read, if more is known than the tunnel's name */
    guint32 network;  /* the key, VNI, label or session that tells its links apart */

    /* CAPWAP has fragments of its own. */
    gboolean is_fragment;
    gboolean more_fragments;
    guint16 fragment_id;
    guint offset;
} TunnelContent;

/* Reads a tunnel's header. A snap length may have cut `in`. */
typedef TunnelResult TunnelOpener(Cursor in, TunnelContent *content);

typedef struct {
    Numbering numbering;
    guint first, last; /* its range of numbers */
    const char *name;
    TunnelOpener *open;
} Tunnel;

/* NULL where that number is no tunnel's. */
const Tunnel *tunnel_find(Numbering numbering, guint number);

/* Finds a tunnel by either port, or by its header where it has no fixed port. */
const Tunnel *tunnel_find_udp(const Segment *udp);
