import bz2
import gzip
import lzma

import captures as c
import tunnels as t

FLIGHTS = c.flights(server=300, client=150, group=c.X25519)
PACKETS = c.conversation(FLIGHTS, (120, 120))
RADIO = [c.radio(message, index) for index, message in enumerate(PACKETS)]
TUNNEL = c.ip(b"\x08\x68\x08\x68\0\x40\0\0\x34\xff\0\x30\0\0\0\1\0\0\0\x85\1\0\1\0"
              + c.segment(True, 1, 2)[14:], 17, True)


WRAPPED = [wrapper(frame, 1)[0] for _, wrapper in (t.OF_FRAMES | t.OF_PACKETS).values()
           for frame in c.backhaul(PACKETS[:2])] + [frame for *_, frame in t.UNOPENED]


def mirrors_and_proxies():
    radius = c.backhaul(PACKETS)
    hops = zip(radius, c.backhaul(PACKETS, hosts=c.IPV6), c.backhaul(PACKETS, ports=(40001, 1645)))
    return [c.pcap(WRAPPED), c.pcap(t.wrap(t.OF_FRAMES["capwap-fragments"][1], t.wrap(t.erspan_2, radius))),
            c.pcap(c.flat(hops)), c.pcap(radius[1::2]), bz2.compress(c.pcap(radius)), lzma.compress(c.pcap(radius)),
            c.pcap(c.flat(zip(c.wired(PACKETS, group=True), c.wired(PACKETS, group=True, vlans=[2]))))]


def seeds():
    both = c.wired(PACKETS[:2]) + c.flat(zip(c.backhaul(PACKETS), c.wired(PACKETS[2:])))
    return [c.pcap(c.wired(PACKETS, group=True, vlans=[3])), c.pcapng(RADIO, c.RADIOTAP), c.pcap(both + TUNNEL),
            c.pcap(c.backhaul(PACKETS, mtu=160)), c.pcapng(c.backhaul(PACKETS, hosts=c.IPV6, mtu=180), order=">"),
            c.pcap(c.backhaul(PACKETS, kind=c.COOKED), kind=c.COOKED, snap=110), gzip.compress(c.pcap(both), mtime=0),
            c.pcap(c.flat(flight[::-1] for flight in c.connection(FLIGHTS, size=100))), *mirrors_and_proxies()]
