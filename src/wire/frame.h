/* Ethernet, IPv4 and UDP headers. */
#pragma once

#include "base/cursor.h"
#include "record/endpoint.h"

enum { ETHERNET_HEADER_BYTES = 14, ETHERNET_MTU = 1500, IPV4_HEADER_BYTES = 20, UDP_HEADER_BYTES = 8 };
enum { ETHERTYPE_IPV4 = 0x0800, ETHERTYPE_EAPOL = 0x888e };

void frame_write_ethernet(GByteArray *out, const Endpoint *from, const Endpoint *to, guint16 ethertype);

/* Appends one Ethernet frame with IPv4 and UDP headers. It is never split into IP fragments. */
void frame_write_udp(GByteArray *out, const Endpoint *from, const Endpoint *to, Cursor payload);
