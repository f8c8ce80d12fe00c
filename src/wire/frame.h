/* Ethernet, IPv4 and UDP headers. */
#pragma once

#include "base/cursor.h"

enum { MAC_BYTES = 6, ETHERNET_HEADER_BYTES = 14, ETHERNET_MTU = 1500, IPV4_HEADER_BYTES = 20, UDP_HEADER_BYTES = 8 };
enum { ETHERTYPE_IPV4 = 0x0800, ETHERTYPE_EAPOL = 0x888e };

typedef struct {
    guint8 mac[MAC_BYTES];
    guint32 ipv4;
    guint16 port;
} Endpoint;

void frame_write_ethernet(GByteArray *out, const Endpoint *from, const Endpoint *to, guint16 ethertype);

/* A whole Ethernet frame, never split into IP fragments. */
void frame_write_udp(GByteArray *out, const Endpoint *from, const Endpoint *to, Cursor payload);
