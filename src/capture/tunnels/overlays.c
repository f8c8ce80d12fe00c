/* Overlays that put one fixed header before a frame or a packet. */
#include "capture/tunnels/openers.h"
#include "wire/gtpu.h"

/* RFC 7348 section 5; with the P flag, draft-ietf-nvo3-vxlan-gpe. */
TunnelResult open_vxlan(Cursor in, TunnelContent *content)
{
    enum { HAS_NETWORK = 0x08, HAS_PROTOCOL = 0x04 };
    static const guint16 ethertypes[] = {
        0, ETHERTYPE_IPV4, ETHERTYPE_IPV6, ETHERTYPE_ETHERNET, ETHERTYPE_NSH, ETHERTYPE_MPLS};
    guint8 flags = cursor_u8(&in), protocol = (guint8)cursor_number(&in, 3);
    content->network = cursor_u32(&in) >> 8;
    if (!(flags & HAS_NETWORK))
        return TUNNEL_ABSENT;
    if (!(flags & HAS_PROTOCOL))
        return open_ethernet(in, content);
    if (protocol == 0 || protocol >= G_N_ELEMENTS(ethertypes))
        return TUNNEL_UNOPENED;
    return tunnel_holds(content, NUMBER_ETHERTYPE, ethertypes[protocol], in);
}

/* RFC 8926 section 3.4. */
TunnelResult open_geneve(Cursor in, TunnelContent *content)
{
    guint8 first = cursor_u8(&in);
    guint16 type = (guint16)cursor_number(&in, 3);
    content->network = cursor_u32(&in) >> 8;
    cursor_take(&in, (gsize)(first & 0x3f) * 4);
    if (first >> 6 != 0)
        return TUNNEL_ABSENT;
    if (type != ETHERTYPE_IPV4 && type != ETHERTYPE_IPV6 && !tunnel_find(NUMBER_ETHERTYPE, type))
        return TUNNEL_UNOPENED;
    return tunnel_holds(content, NUMBER_ETHERTYPE, type, in);
}

TunnelResult open_gtpu(Cursor in, TunnelContent *content)
{
    GtpuPacket packet;
    if (!gtpu_read_start(in, &packet))
        return TUNNEL_ABSENT;
    return packet.type == GTPU_PDU ? open_ip(packet.payload, content) : TUNNEL_EMPTY;
}

/* RFC 3378 section 2. */
TunnelResult open_etherip(Cursor in, TunnelContent *content)
{
    cursor_u16(&in);
    return open_ethernet(in, content);
}

/* IEEE 802.1Q-2018 section 9.7: the I-TAG. */
TunnelResult open_backbone(Cursor in, TunnelContent *content)
{
    content->network = cursor_u32(&in) & 0xffffff;
    return open_ethernet(in, content);
}
