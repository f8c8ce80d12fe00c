#include "wire/frame.h"

#include <netinet/in.h>

void frame_write_ethernet(GByteArray *out, const Endpoint *from, const Endpoint *to, guint16 ethertype)
{
    put_bytes(out, cursor_over(to->mac, MAC_BYTES));
    put_bytes(out, cursor_over(from->mac, MAC_BYTES));
    put_number(out, ethertype, 2);
}

void frame_write_udp(GByteArray *out, const Endpoint *from, const Endpoint *to, Cursor payload)
{
    enum { CHECKSUM_WORD = 5, TIME_TO_LIVE = 64 };
    guint16 udp_length = (guint16)(UDP_HEADER_BYTES + payload.size);
    guint16 header[] = {0x4500,
                        IPV4_HEADER_BYTES + udp_length,
                        0,
                        0,
                        TIME_TO_LIVE << 8 | IPPROTO_UDP,
                        0,
                        from->ipv4 >> 16,
                        (guint16)from->ipv4,
                        to->ipv4 >> 16,
                        (guint16)to->ipv4};
    guint32 sum = 0;
    for (gsize i = 0; i < G_N_ELEMENTS(header); i++)
        sum += header[i];
    sum = (sum & 0xffff) + (sum >> 16);
    header[CHECKSUM_WORD] = (guint16) ~(sum + (sum >> 16));

    frame_write_ethernet(out, from, to, ETHERTYPE_IPV4);
    for (gsize i = 0; i < G_N_ELEMENTS(header); i++)
        put_number(out, header[i], 2);
    put_number(out, from->port, 2);
    put_number(out, to->port, 2);
    put_number(out, udp_length, 2);
    put_number(out, 0, 2); /* RFC 768: no checksum */
    put_bytes(out, payload);
}
