/* Reads one frame as each link type. Unlike a capture's buffer, the input ends where the frame does. */
#include "wire/packet.h"

#include "fuzz.h"

static void check_within(Cursor part, const uint8_t *data, size_t size)
{
    g_assert_true(part.size == 0 || (part.data >= data && part.data + part.size <= data + size));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    for (guint type = 0; type < 300; type++) {
        LinkFrame frame = packet_read_link(type, cursor_over(data, size));
        IpPacket ip, inner;
        Segment segment;
        check_within(frame.payload, data, size);
        if (!frame.ethertype || !packet_read_ip(frame.payload, &ip))
            continue;
        g_assert_cmpuint(ip.payload.size, <=, ip.length);
        if (packet_read_tcp(&ip, &segment))
            g_assert_cmpuint(segment.payload.size, <=, segment.length);
        if (packet_read_udp(&ip, &segment) && packet_read_tunnel(&segment, &inner))
            check_within(inner.payload, data, size);
    }
    return 0;
}
