/* Carriers' wrappings: MPLS, and PPP with what carries it. */
#include <netinet/in.h>

#include "capture/tunnels/openers.h"

static gboolean looks_like_ethernet(Cursor in, gsize skipped_bytes)
{
    cursor_take(&in, skipped_bytes);
    guint16 ethertype = packet_read_link(LINK_ETHERNET, in).ethertype;
    return ethertype == ETHERTYPE_IPV4 || ethertype == ETHERTYPE_IPV6 || ethertype == ETHERTYPE_EAPOL ||
           tunnel_find(NUMBER_ETHERTYPE, ethertype);
}

/* RFC 3032. No label says what follows, and a pseudowire may lack its control word (RFC 4448 section 4.6), so the
 * payload's form decides. */
TunnelResult open_mpls(Cursor in, TunnelContent *content)
{
    enum { BOTTOM = 0x100, CONTROL_WORD_BYTES = 4 };
    while (!in.overrun && !(cursor_u32(&in) & BOTTOM))
        continue;
    Cursor first = in;
    IpPacket ip;
    gboolean is_ip = packet_read_ip(in, &ip), has_control_word = cursor_u8(&first) >> 4 == 0;
    /* A MAC address may start like IP, but is then unlikely to state the length too. */
    if (is_ip && ip.length > 0 && ip.length == ip.payload.size && ip.payload.data + ip.length == in.data + in.size &&
        (ip.protocol == IPPROTO_UDP || ip.protocol == IPPROTO_TCP))
        return open_ip(in, content);
    if (has_control_word && looks_like_ethernet(in, CONTROL_WORD_BYTES))
        cursor_take(&in, CONTROL_WORD_BYTES);
    else if (!looks_like_ethernet(in, 0))
        return is_ip ? open_ip(in, content) : in.overrun ? TUNNEL_UNOPENED : TUNNEL_EMPTY;
    return open_ethernet(in, content);
}

/* RFC 1661 section 2, with the address and control fields of RFC 1662 or without. From 0x8000 on are the link's own
 * protocols; the others are compressed, encrypted or split. */
TunnelResult open_ppp(Cursor in, TunnelContent *content)
{
    enum { ADDRESS = 0xff, IPV4 = 0x21, IPV6 = 0x57, MPLS = 0x281, FIRST_CONTROL = 0x8000 };
    guint protocol = cursor_u8(&in);
    if (protocol == ADDRESS)
        protocol = cursor_u16(&in) & 0xff;
    if (!(protocol & 1))
        protocol = protocol << 8 | cursor_u8(&in);
    if (protocol == IPV4 || protocol == IPV6)
        return open_ip(in, content);
    return protocol == MPLS ? open_mpls(in, content) : protocol >= FIRST_CONTROL ? TUNNEL_EMPTY : TUNNEL_UNOPENED;
}

/* RFC 2516 section 4. */
TunnelResult open_pppoe(Cursor in, TunnelContent *content)
{
    cursor_take(&in, 6);
    return open_ppp(in, content);
}

/* RFC 2661 section 3.1. In version 3, only the control channel says how long the header is. */
TunnelResult open_l2tp(Cursor in, TunnelContent *content)
{
    enum { CONTROL = 0x8000, LENGTH = 0x4000, SEQUENCE = 0x0800, OFFSET = 0x0200, VERSION = 0x0f };
    guint16 flags = cursor_u16(&in), version = flags & VERSION;
    if (version != 2 && version != 3)
        return TUNNEL_ABSENT;
    if (flags & CONTROL)
        return TUNNEL_EMPTY;
    cursor_take(&in, (flags & LENGTH ? 2 : 0) + 4 + (flags & SEQUENCE ? 4 : 0));
    cursor_vector(&in, flags & OFFSET ? 2 : 0);
    return version == 2 ? open_ppp(in, content) : TUNNEL_UNOPENED;
}
