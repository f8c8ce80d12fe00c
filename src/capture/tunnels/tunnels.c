#include "capture/tunnels/tunnels.h"

#include "capture/tunnels/openers.h"
#include "wire/gtpu.h"

TunnelResult tunnel_holds(TunnelContent *content, Numbering numbering, guint number, Cursor in)
{
    content->numbering = numbering;
    content->number = number;
    content->bytes = in;
    return in.overrun ? TUNNEL_UNOPENED : TUNNEL_OPENED;
}

TunnelResult open_ethernet(Cursor in, TunnelContent *content)
{
    return tunnel_holds(content, NUMBER_LINK_TYPE, LINK_ETHERNET, in);
}

TunnelResult open_ip(Cursor in, TunnelContent *content)
{
    return tunnel_holds(content, NUMBER_LINK_TYPE, LINK_RAW, in);
}

TunnelResult open_802_11(Cursor in, TunnelContent *content)
{
    return tunnel_holds(content, NUMBER_LINK_TYPE, LINK_802_11, in);
}

static TunnelResult open_nothing(Cursor in G_GNUC_UNUSED, TunnelContent *content G_GNUC_UNUSED)
{
    return TUNNEL_UNOPENED;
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
