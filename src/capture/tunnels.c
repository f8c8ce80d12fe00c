#include "capture/tunnels.h"

#include <netinet/in.h>

#include "wire/gtpu.h"

enum { ETHERTYPE_ETHERNET = 0x6558, ETHERTYPE_MPLS = 0x8847, ETHERTYPE_PPP = 0x880b, ETHERTYPE_NSH = 0x894f };
enum { GRE_ERSPAN = 0x88be, GRE_EOIP = 0x6400 };

/* Sets what a tunnel holds. Returns TUNNEL_UNOPENED if reading its header overran `in`. */
static TunnelResult set_content(TunnelContent *content, Numbering numbering, guint number, Cursor in)
{
    content->numbering = numbering;
    content->number = number;
    content->bytes = in;
    return in.overrun ? TUNNEL_UNOPENED : TUNNEL_OPENED;
}

static TunnelResult open_ethernet(Cursor in, TunnelContent *content)
{
    return set_content(content, NUMBER_LINK_TYPE, LINK_ETHERNET, in);
}

static TunnelResult open_ip(Cursor in, TunnelContent *content)
{
    return set_content(content, NUMBER_LINK_TYPE, LINK_RAW, in);
}

static TunnelResult open_802_11(Cursor in, TunnelContent *content)
{
    return set_content(content, NUMBER_LINK_TYPE, LINK_802_11, in);
}

static TunnelResult open_nothing(Cursor in G_GNUC_UNUSED, TunnelContent *content G_GNUC_UNUSED)
{
    return TUNNEL_UNOPENED;
}

/* RFC 2784, RFC 2890, and version 1 of RFC 2637. MikroTik's EoIP has a length in its key. */
static TunnelResult open_gre(Cursor in, TunnelContent *content)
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
    return set_content(content, NUMBER_GRE_TYPE, type, in);
}

/* draft-foschiano-erspan-03 sections 4.2 and 4.3: version 1 is type II, and 2 is type III. */
static TunnelResult open_erspan(Cursor in, TunnelContent *content)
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

/* RFC 7348 section 5; with the P flag, draft-ietf-nvo3-vxlan-gpe. */
static TunnelResult open_vxlan(Cursor in, TunnelContent *content)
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
    return set_content(content, NUMBER_ETHERTYPE, ethertypes[protocol], in);
}

/* RFC 8926 section 3.4. */
static TunnelResult open_geneve(Cursor in, TunnelContent *content)
{
    guint8 first = cursor_u8(&in);
    guint16 type = (guint16)cursor_number(&in, 3);
    content->network = cursor_u32(&in) >> 8;
    cursor_take(&in, (gsize)(first & 0x3f) * 4);
    if (first >> 6 != 0)
        return TUNNEL_ABSENT;
    if (type != ETHERTYPE_IPV4 && type != ETHERTYPE_IPV6 && !tunnel_find(NUMBER_ETHERTYPE, type))
        return TUNNEL_UNOPENED;
    return set_content(content, NUMBER_ETHERTYPE, type, in);
}

static TunnelResult open_gtpu(Cursor in, TunnelContent *content)
{
    GtpuPacket packet;
    if (!gtpu_read_start(in, &packet))
        return TUNNEL_ABSENT;
    return packet.type == GTPU_PDU ? open_ip(packet.payload, content) : TUNNEL_EMPTY;
}

/* RFC 3378 section 2. */
static TunnelResult open_etherip(Cursor in, TunnelContent *content)
{
    cursor_u16(&in);
    return open_ethernet(in, content);
}

/* IEEE 802.1Q-2018 section 9.7: the I-TAG. */
static TunnelResult open_backbone(Cursor in, TunnelContent *content)
{
    content->network = cursor_u32(&in) & 0xffffff;
    return open_ethernet(in, content);
}

/* The TaZmen Sniffer Protocol, as MikroTik's routers send it. Types 0 and 1 are frames received and sent. */
static TunnelResult open_tzsp(Cursor in, TunnelContent *content)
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

static TunnelResult open_capwap_control(Cursor in, TunnelContent *content)
{
    enum { PREAMBLE_DTLS = 1 };
    guint8 preamble = cursor_u8(&in);
    content->name = "CAPWAP with DTLS";
    return preamble == PREAMBLE_DTLS ? TUNNEL_UNOPENED : preamble == 0 ? TUNNEL_EMPTY : TUNNEL_ABSENT;
}

/* RFC 5415 section 4.3. */
static TunnelResult open_capwap(Cursor in, TunnelContent *content)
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
    return (flags >> 9 & 0x1f) == BINDING_802_11 ? set_content(content, NUMBER_LINK_TYPE, LINK_CAPWAP_802_11, in)
                                                 : TUNNEL_UNOPENED;
}

/* What an access point in sniffer mode sends: 20 bytes about the radio, or a header that states its size. Other
 * programs use the port too. */
static TunnelResult open_peekremote(Cursor in, TunnelContent *content)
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
static TunnelResult open_ppi(Cursor in, TunnelContent *content)
{
    Cursor header = in;
    guint16 length = (guint16)cursor_u32(&header);
    guint32 link_type = cursor_u32(&header);
    cursor_take(&in, GUINT16_SWAP_LE_BE(length));
    return set_content(content, NUMBER_LINK_TYPE, GUINT32_SWAP_LE_BE(link_type), in);
}

static gboolean looks_like_ethernet(Cursor in, gsize skipped_bytes)
{
    cursor_take(&in, skipped_bytes);
    guint16 ethertype = packet_read_link(LINK_ETHERNET, in).ethertype;
    return ethertype == ETHERTYPE_IPV4 || ethertype == ETHERTYPE_IPV6 || ethertype == ETHERTYPE_EAPOL ||
           tunnel_find(NUMBER_ETHERTYPE, ethertype);
}

/* RFC 3032. No label says what follows, and a pseudowire may lack its control word (RFC 4448 section 4.6), so the
 * payload's form decides. */
static TunnelResult open_mpls(Cursor in, TunnelContent *content)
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
static TunnelResult open_ppp(Cursor in, TunnelContent *content)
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
static TunnelResult open_pppoe(Cursor in, TunnelContent *content)
{
    cursor_take(&in, 6);
    return open_ppp(in, content);
}

/* RFC 2661 section 3.1. In version 3, only the control channel says how long the header is. */
static TunnelResult open_l2tp(Cursor in, TunnelContent *content)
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

/* IEEE 802.1AE-2018 section 9.3. A frame that is only signed can be read. */
static TunnelResult open_macsec(Cursor in, TunnelContent *content)
{
    enum { HAS_CHANNEL = 0x20, ENCRYPTED_OR_CHANGED = 0x0c };
    guint8 flags = cursor_u8(&in);
    cursor_take(&in, flags & HAS_CHANNEL ? 13 : 5);
    guint16 ethertype = cursor_u16(&in);
    return flags & ENCRYPTED_OR_CHANGED ? TUNNEL_UNOPENED : set_content(content, NUMBER_ETHERTYPE, ethertype, in);
}

/* RFC 3948 section 2: IKE starts with four zeros, and a keep-alive is one byte. */
static TunnelResult open_esp_in_udp(Cursor in, TunnelContent *content G_GNUC_UNUSED)
{
    return cursor_u32(&in) != 0 ? TUNNEL_UNOPENED : TUNNEL_EMPTY;
}

static TunnelResult open_openvpn(Cursor in, TunnelContent *content G_GNUC_UNUSED)
{
    enum { DATA_V1 = 6, DATA_V2 = 9 };
    guint opcode = cursor_u8(&in) >> 3;
    return opcode == DATA_V1 || opcode == DATA_V2 ? TUNNEL_UNOPENED : TUNNEL_ABSENT;
}

enum { VXLAN_PORT = 4789, TZSP_PORT = 37008 };

/* GRE's types are also looked up among the ethertypes. */
static const Tunnel tunnels[] = {
    {NUMBER_UDP_PORT, 1194, 1194, "OpenVPN", open_openvpn},
    {NUMBER_UDP_PORT, 1701, 1701, "L2TP", open_l2tp},
    {NUMBER_UDP_PORT, GTPU_PORT, GTPU_PORT, "GTP-U", open_gtpu},
    {NUMBER_UDP_PORT, 4500, 4500, "ESP", open_esp_in_udp},
    {NUMBER_UDP_PORT, 4754, 4754, "GRE", open_gre},
    {NUMBER_UDP_PORT, VXLAN_PORT, VXLAN_PORT + 1, "VXLAN", open_vxlan},
    {NUMBER_UDP_PORT, 5000, 5000, "PEEKREMOTE", open_peekremote},
    {NUMBER_UDP_PORT, 5246, 5246, "CAPWAP", open_capwap_control},
    {NUMBER_UDP_PORT, 5247, 5247, "CAPWAP", open_capwap},
    {NUMBER_UDP_PORT, 6081, 6081, "Geneve", open_geneve},
    {NUMBER_UDP_PORT, 6635, 6635, "MPLS", open_mpls},
    {NUMBER_UDP_PORT, 8472, 8472, "VXLAN", open_vxlan}, /* Linux's default */
    {NUMBER_UDP_PORT, 12222, 12222, "LWAPP", open_nothing},
    {NUMBER_UDP_PORT, TZSP_PORT, TZSP_PORT, "TZSP", open_tzsp},
    {NUMBER_IP_PROTOCOL, 4, 4, "IP in IP", open_ip},
    {NUMBER_IP_PROTOCOL, 41, 41, "IP in IP", open_ip},
    {NUMBER_IP_PROTOCOL, 47, 47, "GRE", open_gre},
    {NUMBER_IP_PROTOCOL, 50, 50, "ESP", open_nothing},
    {NUMBER_IP_PROTOCOL, 97, 97, "EtherIP", open_etherip},
    {NUMBER_IP_PROTOCOL, 108, 108, "IPComp", open_nothing},
    {NUMBER_IP_PROTOCOL, 115, 115, "L2TP", open_nothing},
    {NUMBER_IP_PROTOCOL, 137, 137, "MPLS", open_mpls},
    {NUMBER_IP_PROTOCOL, 143, 143, "Ethernet in IP", open_ethernet},
    {NUMBER_GRE_TYPE, 0x8200, 0x8370, "Aruba's GRE", open_802_11},
    {NUMBER_ETHERTYPE, 0x22eb, 0x22eb, "ERSPAN", open_erspan},
    {NUMBER_ETHERTYPE, 0x22f3, 0x22f3, "TRILL", open_nothing},
    {NUMBER_ETHERTYPE, ETHERTYPE_ETHERNET, ETHERTYPE_ETHERNET, "bridged Ethernet", open_ethernet},
    {NUMBER_ETHERTYPE, ETHERTYPE_PPP, ETHERTYPE_PPP, "PPP", open_ppp},
    {NUMBER_ETHERTYPE, ETHERTYPE_MPLS, ETHERTYPE_MPLS + 1, "MPLS", open_mpls},
    {NUMBER_ETHERTYPE, 0x8864, 0x8864, "PPPoE", open_pppoe},
    {NUMBER_ETHERTYPE, GRE_ERSPAN, GRE_ERSPAN, "ERSPAN", open_erspan},
    {NUMBER_ETHERTYPE, 0x88e5, 0x88e5, "MACsec", open_macsec},
    {NUMBER_ETHERTYPE, 0x88e7, 0x88e7, "802.1ah", open_backbone},
    {NUMBER_ETHERTYPE, ETHERTYPE_NSH, ETHERTYPE_NSH, "NSH", open_nothing},
    {NUMBER_LINK_TYPE, 192, 192, "PPI", open_ppi},
};

const Tunnel *tunnel_find(Numbering numbering, guint number)
{
    for (const Tunnel *tunnel = tunnels; tunnel < tunnels + G_N_ELEMENTS(tunnels); tunnel++)
        if (number >= tunnel->first && number <= tunnel->last && numbering == tunnel->numbering)
            return tunnel;
    return NULL;
}

/* VXLAN and TZSP often run on other ports, but their commonest headers are fixed. */
static const Tunnel *find_by_header(const Segment *udp)
{
    enum { VXLAN = 0x08000000, TZSP_RECEIVED = 0x01000001, TZSP_SENT = 0x01010001, LEAST_BYTES = 26 };
    Cursor in = udp->payload;
    guint32 header = udp->length >= LEAST_BYTES ? cursor_u32(&in) : 0;
    if (header == VXLAN && (guint8)cursor_u32(&in) == 0)
        return tunnel_find(NUMBER_UDP_PORT, VXLAN_PORT);
    return header == TZSP_RECEIVED || header == TZSP_SENT ? tunnel_find(NUMBER_UDP_PORT, TZSP_PORT) : NULL;
}

/* A WireGuard data message is type 4, three zeros, and 28 bytes or more. */
const Tunnel *tunnel_find_udp(const Segment *udp)
{
    enum { WIREGUARD_DATA = 0x04000000, LEAST_WIREGUARD_BYTES = 32 };
    static const Tunnel wireguard = {NUMBER_UDP_PORT, .name = "WireGuard", .open = open_nothing};
    Cursor in = udp->payload;
    if (udp->length >= LEAST_WIREGUARD_BYTES && cursor_u32(&in) == WIREGUARD_DATA)
        return &wireguard;
    const Tunnel *tunnel = tunnel_find(NUMBER_UDP_PORT, udp->to_port);
    tunnel = tunnel ? tunnel : tunnel_find(NUMBER_UDP_PORT, udp->from_port);
    return tunnel ? tunnel : find_by_header(udp);
}
