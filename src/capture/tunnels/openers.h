/* The functions of the table in tunnels.c. */
#pragma once

#include "capture/tunnels/tunnels.h"

enum { ETHERTYPE_ETHERNET = 0x6558, ETHERTYPE_MPLS = 0x8847, ETHERTYPE_PPP = 0x880b, ETHERTYPE_NSH = 0x894f };
enum { GRE_ERSPAN = 0x88be, GRE_EOIP = 0x6400 };

/* Sets what a tunnel holds. Returns TUNNEL_UNOPENED if reading its header overran `in`. */
TunnelResult tunnel_holds(TunnelContent *content, Numbering numbering, guint number, Cursor in);

TunnelOpener open_ethernet, open_ip, open_802_11;
TunnelOpener open_gre, open_erspan;
TunnelOpener open_vxlan, open_geneve, open_gtpu, open_etherip, open_backbone;
TunnelOpener open_tzsp, open_capwap_control, open_capwap, open_peekremote, open_ppi;
TunnelOpener open_mpls, open_ppp, open_pppoe, open_l2tp;
TunnelOpener open_macsec, open_esp_in_udp, open_openvpn;
