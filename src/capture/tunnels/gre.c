/* GRE, and the mirrors that it carries. */
#include "capture/tunnels/openers.h"

/* RFC 2784, RFC 2890, and version 1 of RFC 2637. MikroTik's EoIP has a length in its key. */
TunnelResult open_gre(Cursor in, TunnelContent *content)
{
    enum { CHECKSUM = 0x8000, ROUTING = 0x4000, KEY = 0x2000, SEQUENCE = 0x1000, ACKNOWLEDGEMENT = 0x80, VERSION = 7 };
    guint16 flags = cursor_u16(&in), type = cursor_u16(&in);
    gboolean is_enhanced = (flags & VERSION) == 1;
    cursor_take(&in, flags & CHECKSUM ? 4 : 0);
    content->network = flags & KEY ? cursor_u32(&in) : 0;
    cursor_take(&in, flags & SEQUENCE ? 4 : 0);
    cursor_take(&in, is_enhanced && (flags & ACKNOWLEDGEMENT) ? 4 : 0);
    if ((flags & ROUTING) || (flags & VERSION) > 1)
        return TUNNEL_UNOPENED;
    if (!in.overrun && (type == 0 || in.size == 0))
        return TUNNEL_EMPTY;
    if (is_enhanced)
        content->network &= 0xffff;
    /* ERSPAN type I has neither a sequence number nor a header. */
    if (type == GRE_EOIP || (type == GRE_ERSPAN && !(flags & SEQUENCE)))
        return open_ethernet(in, content);
    return tunnel_holds(content, NUMBER_GRE_TYPE, type, in);
}

/* draft-foschiano-erspan-03 sections 4.2 and 4.3: version 1 is type II, and 2 is type III. */
TunnelResult open_erspan(Cursor in, TunnelContent *content)
{
    enum { HAS_SUBHEADER = 1, FRAME_ETHERNET = 0, FRAME_IP = 2 };
    guint version = cursor_u16(&in) >> 12;
    content->network = cursor_u16(&in) & 0x3ff;
    cursor_u32(&in); /* the port's index, or the time */
    guint32 flags = version == 2 ? cursor_u32(&in) : 0, frame_type = flags >> 10 & 0x1f;
    cursor_take(&in, flags & HAS_SUBHEADER ? 8 : 0);
    if (version < 1 || version > 2 || (frame_type != FRAME_ETHERNET && frame_type != FRAME_IP))
        return TUNNEL_UNOPENED;
    return frame_type == FRAME_IP ? open_ip(in, content) : open_ethernet(in, content);
}
