/* Tunnels that are mostly encrypted. Their frames are counted as unopened. */
#include "capture/tunnels/openers.h"

/* IEEE 802.1AE-2018 section 9.3. A frame that is only signed can be read. */
TunnelResult open_macsec(Cursor in, TunnelContent *content)
{
    enum { HAS_CHANNEL = 0x20, ENCRYPTED_OR_CHANGED = 0x0c };
    guint8 flags = cursor_u8(&in);
    cursor_take(&in, flags & HAS_CHANNEL ? 13 : 5);
    guint16 ethertype = cursor_u16(&in);
    return flags & ENCRYPTED_OR_CHANGED ? TUNNEL_UNOPENED : tunnel_holds(content, NUMBER_ETHERTYPE, ethertype, in);
}

/* RFC 3948 section 2: IKE starts with four zeros, and a keep-alive is one byte. */
TunnelResult open_esp_in_udp(Cursor in, TunnelContent *content G_GNUC_UNUSED)
{
    return cursor_u32(&in) != 0 ? TUNNEL_UNOPENED : TUNNEL_EMPTY;
}

TunnelResult open_openvpn(Cursor in, TunnelContent *content G_GNUC_UNUSED)
{
    enum { DATA_V1 = 6, DATA_V2 = 9 };
    guint opcode = cursor_u8(&in) >> 3;
    return opcode == DATA_V1 || opcode == DATA_V2 ? TUNNEL_UNOPENED : TUNNEL_ABSENT;
}
