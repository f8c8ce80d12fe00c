/* Reads one frame as each link type and as each tunnel. Unlike a capture's buffer, the input ends where the frame
 * does. */
#include "capture/tunnels/tunnels.h"
#include "fuzz.h"

static void check_within(Cursor part, const uint8_t *data, size_t size)
{
    g_assert_true(part.size == 0 || (part.data >= data && part.data + part.size <= data + size));
}

static void check_tunnel(const Tunnel *tunnel, Cursor in)
{
    TunnelContent content = {0};
    if (tunnel && tunnel->open(in, &content) == TUNNEL_OPENED)
        check_within(content.bytes, in.data, in.size);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    for (guint type = 0; type < 300; type++) {
        LinkFrame frame = packet_read_link(type > 0 ? type : LINK_CAPWAP_802_11, cursor_over(data, size));
        IpPacket ip;
        Segment segment;
        check_within(frame.payload, data, size);
        check_tunnel(tunnel_find(NUMBER_LINK_TYPE, type), cursor_over(data, size));
        if (!frame.ethertype)
            continue;
        check_tunnel(tunnel_find(NUMBER_ETHERTYPE, frame.ethertype), frame.payload);
        if (!packet_read_ip(frame.payload, &ip))
            continue;
        g_assert_cmpuint(ip.payload.size, <=, ip.length);
        check_tunnel(tunnel_find(NUMBER_IP_PROTOCOL, ip.protocol), ip.payload);
        if (packet_read_tcp(&ip, &segment))
            g_assert_cmpuint(segment.payload.size, <=, segment.length);
        if (packet_read_udp(&ip, &segment))
            check_tunnel(tunnel_find_udp(&segment), segment.payload);
        packet_skip_authentication_header(&ip);
        g_assert_cmpuint(ip.payload.size, <=, ip.length);
    }
    return 0;
}
