#include "protocols/eap/dissector/radius_packet.h"

static void read_attribute(RadiusPacket *packet, guint8 type, Cursor value)
{
    if (type == RADIUS_EAP_MESSAGE && !packet->has_eap) {
        packet->has_eap = TRUE;
        packet->shows_eap = eap_read_start(value, &packet->eap);
    }
    if (value.overrun)
        return;
    if (type == RADIUS_STATE)
        packet->state = value;
    else if (type == RADIUS_USER_NAME)
        packet->user = value;
    else if (type == RADIUS_CALLING_STATION_ID)
        packet->station = value;
    else if (type == RADIUS_FRAMED_MTU)
        packet->framed_mtu = cursor_u32(&value);
    packet->proxy_states += type == RADIUS_PROXY_STATE;
    packet->is_authenticated |= type == RADIUS_MESSAGE_AUTHENTICATOR;
}

/* Padding (RFC 2865 section 3) is accepted only on the RADIUS ports. */
gboolean radius_packet_read(const IpPacket *ip, const Segment *udp, RadiusPacket *packet)
{
    enum { OLD_PORT = 1645 };
    *packet = (RadiusPacket){.ip = ip, .udp = udp};
    Radius *radius = &packet->radius;
    if (!radius_read_start(udp->payload, radius) || radius->code == 0 ||
        (radius->code > RADIUS_REJECT && radius->code != RADIUS_CHALLENGE))
        return FALSE;
    packet->direction = radius->code == RADIUS_REQUEST ? DIRECTION_UP : DIRECTION_DOWN;
    guint16 port = (guint16)key_ports(udp, packet->direction);
    if (radius->length > udp->length || (radius->length < udp->length && port != RADIUS_PORT && port != OLD_PORT))
        return FALSE;
    packet->hop = key_between(port, ip, packet->direction);
    packet->cut = udp->payload.size < radius->length;
    Cursor attributes = radius->attributes, value;
    guint8 type = 0;
    while (attributes.size > 0) {
        radius_next_attribute(&attributes, &type, &value);
        read_attribute(packet, type, value);
    }
    return TRUE;
}

/* RFC 3580 section 3.21 asks for 00-10-A4-23-19-C0; other separators are as common. */
guint64 radius_packet_station(const RadiusPacket *packet)
{
    Cursor text = packet->station;
    guint64 mac = 0;
    guint digits = 0;
    while (text.size > 0) {
        gint digit = g_ascii_xdigit_value((char)cursor_u8(&text));
        mac = digit < 0 ? mac : mac << 4 | (guint)digit;
        digits += digit >= 0;
    }
    return digits == 2 * MAC_BYTES ? mac : 0;
}
