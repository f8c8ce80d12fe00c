/* How access points and sniffers send or store the frames of a radio. */
#include "capture/tunnels/openers.h"

/* The TaZmen Sniffer Protocol, as MikroTik's routers send it. Types 0 and 1 are frames received and sent. */
TunnelResult open_tzsp(Cursor in, TunnelContent *content)
{
    enum { LAST_TYPE = 5, ETHERNET = 1, IEEE_802_11 = 18, TAG_PADDING = 0, TAG_END = 1 };
    guint8 version = cursor_u8(&in), type = cursor_u8(&in);
    guint16 encapsulation = cursor_u16(&in);
    if (version != 1 || type > LAST_TYPE)
        return TUNNEL_ABSENT;
    if (type > 1)
        return TUNNEL_EMPTY;
    for (guint8 tag; !in.overrun && (tag = cursor_u8(&in)) != TAG_END;)
        cursor_vector(&in, tag == TAG_PADDING ? 0 : 1);
    if (encapsulation != ETHERNET && encapsulation != IEEE_802_11)
        return TUNNEL_UNOPENED;
    return encapsulation == ETHERNET ? open_ethernet(in, content) : open_802_11(in, content);
}

TunnelResult open_capwap_control(Cursor in, TunnelContent *content)
{
    enum { PREAMBLE_DTLS = 1 };
    guint8 preamble = cursor_u8(&in);
    content->name = "CAPWAP with DTLS";
    return preamble == PREAMBLE_DTLS ? TUNNEL_UNOPENED : preamble == 0 ? TUNNEL_EMPTY : TUNNEL_ABSENT;
}

/* RFC 5415 section 4.3. */
TunnelResult open_capwap(Cursor in, TunnelContent *content)
{
    enum { NATIVE = 0x100, FRAGMENT = 0x80, LAST = 0x40, KEEP_ALIVE = 0x08, BINDING_802_11 = 1 };
    Cursor header = in;
    if (cursor_u8(&header) != 0)
        return open_capwap_control(in, content);
    guint32 flags = cursor_number(&header, 3), words = flags >> 19;
    content->is_fragment = (flags & FRAGMENT) != 0;
    content->more_fragments = !(flags & LAST);
    content->fragment_id = cursor_u16(&header);
    content->offset = cursor_u16(&header) & 0xfff8;
    cursor_take(&in, (gsize)words * 4);
    if (words < 2)
        return TUNNEL_ABSENT;
    if (flags & KEEP_ALIVE)
        return TUNNEL_EMPTY;
    if (!(flags & NATIVE))
        return open_ethernet(in, content);
    return (flags >> 9 & 0x1f) == BINDING_802_11 ? tunnel_holds(content, NUMBER_LINK_TYPE, LINK_CAPWAP_802_11, in)
                                                 : TUNNEL_UNOPENED;
}

/* What an access point in sniffer mode sends: 20 bytes about the radio, or a header that states its size. Other
 * programs use the port too. */
TunnelResult open_peekremote(Cursor in, TunnelContent *content)
{
    enum { MAGIC = 0x00ffabcd, OLD_HEADER_BYTES = 20 };
    Cursor header = in;
    if (cursor_u32(&header) == MAGIC) {
        guint8 version = cursor_u8(&header);
        cursor_take(&in, cursor_u32(&header));
        return version == 2 ? open_802_11(in, content) : TUNNEL_UNOPENED;
    }
    cursor_take(&in, OLD_HEADER_BYTES);
    return packet_read_link(LINK_802_11, in).ethertype ? open_802_11(in, content) : TUNNEL_ABSENT;
}

/* CACE's Per-Packet Information: little-endian, with the link type of what follows. */
TunnelResult open_ppi(Cursor in, TunnelContent *content)
{
    Cursor header = in;
    guint16 length = (guint16)cursor_u32(&header);
    guint32 link_type = cursor_u32(&header);
    cursor_take(&in, GUINT16_SWAP_LE_BE(length));
    return tunnel_holds(content, NUMBER_LINK_TYPE, GUINT32_SWAP_LE_BE(link_type), in);
}
