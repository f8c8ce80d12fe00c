"""Wraps Ethernet frames as mirrors and tunnels do. Each wrapper takes a frame and its number, and gives frames."""
import struct

import captures as c

ENDS = ("198.51.100.1", "198.51.100.2")


def in_ip(payload, protocol, number, mtu=9000, hosts=ENDS):
    return c.ip(payload, protocol, True, hosts=hosts, mtu=mtu, number=number + 1)


def in_udp(payload, port, number, source=40000, **options):
    return in_ip(struct.pack(">4H", source, port, 8 + len(payload), 0) + payload, 17, number, **options)


def in_gre(payload, kind, number, flags=0, **options):
    fields = bytes(4 * bool(flags & 0x8000)) + b"\0\0\0\7" * bool(flags & 0x2000)
    fields += struct.pack(">I", number) * bool(flags & 0x1000)
    return in_ip(struct.pack(">HH", flags, kind) + fields + payload, 47, number, **options)


def in_ethernet(payload, ethertype):
    return [c.link(payload, ethertype, c.station(900), c.station(901))]


def tagged(frame, tag):
    return frame[:12] + tag + frame[12:]


def as_802_11(frame, number, swapped=False, flags=0):
    """The data frame that an access point would have bridged this one from or to."""
    target, source = frame[:6], frame[6:12]
    control = bytes([0x08, (2 if source == c.AP else 1) | flags])
    return (control[::-1] if swapped else control) + bytes(2) + target + source + c.AP + \
        struct.pack("<H", number << 4) + b"\xaa\xaa\3\0\0\0" + frame[12:]


def capwap(payload, number, flags=0, options=b"", step=None):
    frames, step = [], step or len(payload)
    for at in range(0, len(payload), step):
        split = (0x80 | 0x40 * (at + step >= len(payload))) * (step < len(payload))
        header = struct.pack(">IHH", (2 + len(options) // 4) << 19 | 1 << 14 | 1 << 9 | flags | split, number, at)
        frames += in_udp(header + options + payload[at:at + step], 5247, 10 * number + at // step)
    return frames


def erspan_2(frame, number, session=1, **options):
    return in_gre(struct.pack(">HHI", 0x1000, session, 0) + frame, 0x88BE, number, 0x1000, **options)


def erspan_3(frame, number, subheader=b""):
    return in_gre(struct.pack(">HHIHH", 0x2000, 1, number, 0, bool(subheader)) + subheader + frame, 0x22EB, number,
                  0x1000)


def vxlan(frame, number, port=4789, **options):
    return in_udp(b"\x08\0\0\0\0\0\5\0" + frame, port, number, **options)


def labels(*values):
    return b"".join(struct.pack(">I", value << 12 | (value == values[-1]) << 8 | 64) for value in values)


def ppp(frame):
    return (b"\0\x21" if frame[14] >> 4 == 4 else b"\0\x57") + frame[14:]


def ethertype(frame):
    return int.from_bytes(frame[12:14], "big")


def authentication_header(frame):
    return in_ip(b"\4\4\0\0" + bytes(20) + frame[14:], 51, 0)


# By name: the layer that tshark must find, and the wrapper. These carry any frame.
OF_FRAMES = {
    "erspan-1": ("erspan", lambda f, n: in_gre(f, 0x88BE, n)),
    "erspan-2": ("erspan", erspan_2),
    "erspan-2-in-fragments": ("erspan", lambda f, n: erspan_2(f, n, mtu=600)[::-1]),
    "erspan-2-in-ipv6": ("erspan", lambda f, n: erspan_2(f, n, mtu=1280, hosts=c.IPV6)),
    "erspan-3": ("erspan", erspan_3),
    "erspan-3-subheader": ("erspan", lambda f, n: erspan_3(f, n, b"\x0c" + bytes(7))),
    "gre-ethernet": ("gre", lambda f, n: in_gre(f, 0x6558, n, 0xB000)),
    "gre-in-udp": ("gre", lambda f, n: in_udp(b"\0\0\x65\x58" + f, 4754, n)),
    "eoip": ("gre", lambda f, n: in_ip(struct.pack(">4H", 0x2001, 0x6400, len(f), 9) + f, 47, n)),
    "aruba": ("wlan", lambda f, n: in_gre(as_802_11(f, n), 0x8210, n)),
    "vxlan": ("vxlan", vxlan),
    "vxlan-in-fragments": ("vxlan", lambda f, n: vxlan(f, n, mtu=576)),
    "vxlan-gpe": ("udp:eth", lambda f, n: in_udp(b"\x0c\0\0\3\0\0\5\0" + f, 4790, n)),
    "geneve": ("geneve", lambda f, n: in_udp(b"\2\0\x65\x58\0\0\5\0\xff\1\1\1" + bytes(4) + f, 6081, n)),
    "tzsp": ("tzsp", lambda f, n: in_udp(b"\1\0\0\1\0\x0a\1\xc0\1" + f, 37008, n)),
    "tzsp-802.11": ("wlan", lambda f, n: in_udp(b"\1\0\0\x12\1" + as_802_11(f, n), 37008, n)),
    "pseudowire": ("mpls:eth", lambda f, n: in_ethernet(labels(100, 201) + struct.pack(">I", n) + f, 0x8847)),
    "pseudowire-without-control-word": ("mpls", lambda f, n: in_ethernet(labels(202) + f, 0x8847)),
    "capwap": ("capwap.data", capwap),
    "capwap-fragments": ("capwap.data", lambda f, n: capwap(f, n, step=400)[::-1]),
    "capwap-cisco": ("wlan", lambda f, n: capwap(as_802_11(f, n, True), n, 0x120, b"\4\xc0\x20\0\x0b\0\0\0")),
    "capwap-802.11": ("wlan", lambda f, n: capwap(as_802_11(f, n), n, 0x100)),
    "peekremote": ("peekremote", lambda f, n: in_udp(bytes(20) + as_802_11(f, n) + bytes(4), 5000, n, 5555)),
    "peekremote-2": ("peekremote", lambda f, n: in_udp(b"\0\xff\xab\xcd\2\0\0\0\x37" + bytes(46) + as_802_11(f, n)
                                                       + bytes(4), 5000, n, 5555)),
    "etherip": ("etherip", lambda f, n: in_ip(b"\x30\0" + f, 97, n)),
    "802.1ah": ("ieee8021ah", lambda f, n: in_ethernet(b"\0\0\0\5" + f, 0x88E7)),
    "vn-tag": ("vntag", lambda f, n: [tagged(f, b"\x89\x26\0\0\0\1")]),
    "e-tag": ("etag", lambda f, n: [tagged(f, b"\x89\x3f" + bytes(6))]),
    "trustsec": ("cmd", lambda f, n: [tagged(f, b"\x89\x09\1\1\0\1\0\5")]),
    "macsec-signed": ("macsec", lambda f, n: [tagged(f, struct.pack(">HBBI8x", 0x88E5, 0x20, 0, n + 1)) + bytes(16)]),
}

# These carry its IP packet alone.
OF_PACKETS = {
    "gre": ("gre", lambda f, n: in_gre(f[14:], ethertype(f), n)),
    "ip-in-ip": ("ip:ip", lambda f, n: in_ip(f[14:], 4, n, mtu=1500)),
    "ip-in-ipv6": ("ipv6", lambda f, n: in_ip(f[14:], 4, n, hosts=c.IPV6)),
    "ah": ("ah", lambda f, n: authentication_header(f)),
    "mpls": ("mpls", lambda f, n: in_ethernet(labels(100, 200) + f[14:], 0x8847)),
    "mpls-in-udp": ("mpls", lambda f, n: in_udp(labels(100) + f[14:], 6635, n)),
    "gtp-u": ("gtp", lambda f, n: in_udp(struct.pack(">BBHI", 0x30, 255, len(f) - 14, 1) + f[14:], 2152, n)),
    "pppoe": ("pppoes", lambda f, n: in_ethernet(struct.pack(">3H", 0x1100, 1, len(f) - 12) + ppp(f), 0x8864)),
    "l2tp": ("l2tp", lambda f, n: in_udp(b"\0\2\0\1\0\1\xff\3" + ppp(f), 1701, n)),
    "pptp": ("ppp", lambda f, n: in_ip(struct.pack(">4HI", 0x3001, 0x880B, len(f) - 12, 1, n) + ppp(f), 47, n)),
}

NOISE = bytes(range(7, 207))

# By the name that pqtoll gives them: the layer that tshark must find, and one frame.
UNOPENED = [
    ("ESP", "esp", in_ip(NOISE, 50, 0)[0]),
    ("ESP", "esp", in_udp(NOISE, 4500, 0)[0]),
    ("CAPWAP with DTLS", "dtls", in_udp(b"\1\0\0\0\x17\xfe\xfd\0\1" + bytes(6) + c.vector(NOISE, 2), 5247, 0)[0]),
    ("MACsec", "macsec", in_ethernet(b"\x2c\0\0\0\0\1" + NOISE, 0x88E5)[0]),
    ("WireGuard", "wg", in_udp(b"\4\0\0\0" + NOISE[:92], 51999, 0)[0]),
    ("OpenVPN", "openvpn", in_udp(b"\x48" + NOISE, 1194, 0)[0]),
    ("PPP", "ppp", in_ip(struct.pack(">4H", 0x2001, 0x880B, 201, 1) + b"\xfd" + NOISE, 47, 0)[0]),
    ("GRE type 0x1234", "gre", in_gre(NOISE, 0x1234, 0)[0]),
    ("protected 802.11", "wlan", in_gre(as_802_11(bytes(12), 0, flags=0x40)[:24] + NOISE, 0x8200, 0)[0]),
]


def wrap(wrapper, frames):
    return [outer for number, frame in enumerate(frames) for outer in wrapper(frame, number)]
