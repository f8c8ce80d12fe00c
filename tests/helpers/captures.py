"""Builds captures of any exchange, layer by layer. The TLS messages have the right form and size, and no real keys."""
import collections
import hashlib
import ipaddress
import struct

TLS, TTLS, PEAP = 13, 21, 25
X25519, P256, HYBRID = 0x001D, 0x0017, 0x11EC
SHARE_BYTES = {X25519: (32, 32), P256: (65, 65), HYBRID: (1216, 1120)}
ETHERNET, RAW, COOKED, RADIOTAP, COOKED_2 = 1, 101, 113, 127, 276
AP, GROUP = bytes.fromhex("0200000000aa"), bytes.fromhex("0180c2000003")
IPV4, IPV6 = ("192.0.2.1", "192.0.2.2"), ("2001:db8::1", "2001:db8::2")
IDENTITY = b"alice@example.org"


def vector(body, width):
    return len(body).to_bytes(width, "big") + body


def record(kind, body):
    pieces = [body[at:at + 16384] for at in range(0, len(body), 16384)]
    return b"".join(bytes([kind, 3, 3]) + vector(piece, 2) for piece in pieces)


def encrypted(size):
    """Records of exactly this size in all."""
    return record(23, bytes(size - 5 * -(-size // 16389)))


def extension(kind, body):
    return struct.pack(">H", kind) + vector(body, 2)


def client_hello(shares=(HYBRID,), groups=(HYBRID, X25519), padding=0):
    keys = b"".join(extension(group, bytes(SHARE_BYTES[group][0])) for group in shares)
    extensions = (extension(10, vector(struct.pack(f">{len(groups)}H", *groups), 2)) + extension(43, b"\2\3\4")
                  + extension(51, vector(keys, 2)) + extension(21, bytes(padding)))
    return record(22, b"\1" + vector(b"\3\3" + bytes(32) + b"\0\0\2\x13\2\1\0" + vector(extensions, 2), 3))


def server_hello(group=HYBRID, resumed=False):
    extensions = extension(43, b"\3\4") + extension(51, extension(group, bytes(SHARE_BYTES[group][1])))
    extensions += extension(41, b"\0\0") if resumed else b""
    return record(22, b"\2" + vector(b"\3\3" + bytes(32) + b"\0\x13\2\0" + vector(extensions, 2), 3))


def flights(server=3000, client=2000, group=HYBRID, ticket=0, hello=None):
    """EAP-TLS 1.3, the client's first: its last is the empty answer to the success byte."""
    first = server_hello(group)
    return [hello or client_hello((group,), (group,)), first + encrypted(server - len(first)), encrypted(client),
            (encrypted(ticket) if ticket else b"") + encrypted(5 + 18), b""]


def eap(code, number, body=b""):
    return struct.pack(">BBH", code, number % 256, 4 + len(body)) + body


def fragments(flight, size):
    pieces = [flight[at:at + size] for at in range(0, len(flight), size)] or [b""]
    if len(pieces) == 1:
        return [b"\0" + flight]
    return [b"\xc0" + struct.pack(">I", len(flight)) + pieces[0], *(b"\x40" + p for p in pieces[1:-1]),
            b"\0" + pieces[-1]]


def conversation(turns=None, sizes=(1398, 994), method=TLS, verdict=3, identity=IDENTITY, first_id=1):
    """EAP packets, requests and responses in turn. Only a verdict of None leaves the end open."""
    bodies = [b"\x20"]
    for turn, flight in enumerate(flights() if turns is None else turns):
        for piece in fragments(flight, sizes[turn % 2]):
            bodies += [piece, b"\0"] if piece[0] & 0x40 else [piece]
    bodies = [b"\1", b"\1" + identity] + [bytes([method]) + body for body in bodies]
    packets = [eap(1 + index % 2, first_id + index // 2, body) for index, body in enumerate(bodies)]
    return packets + ([eap(verdict, packets[-1][1])] if verdict else [])


def is_up(packet):
    return packet[0] == 2


def station(number):
    return b"\2\1" + struct.pack(">I", number)


def eapol(packet):
    return b"\2\0" + vector(packet, 2)


def link(payload, ethertype, source, target, kind=ETHERNET, vlans=()):
    if kind == RAW:
        return payload
    if kind == COOKED_2:
        return struct.pack(">HHIHBB8s", ethertype, 0, 2, 1, 0, 6, source) + payload
    head = struct.pack(">HHH8s", 0, 1, 6, source) if kind == COOKED else target + source
    return head + b"".join(struct.pack(">HH", 0x8100, vlan) for vlan in vlans) + struct.pack(">H", ethertype) + payload


def wired(packets, client=1, group=False, **options):
    ends = [(station(client), AP) if is_up(packet) else (AP, station(client)) for packet in packets]
    return [link(eapol(packet), 0x888E, source, GROUP if group else target, **options)
            for packet, (source, target) in zip(packets, ends)]


def radio(packet, sequence, client=1, retry=False, damaged=False):
    """A QoS data frame behind a radiotap header with a timestamp, and with its checksum."""
    source, target = (station(client), AP) if is_up(packet) else (AP, station(client))
    header = struct.pack("<BBHIQB", 0, 0, 17, 3, 0, 0x10 | 0x40 * damaged)
    mac = struct.pack("<BBH6s6s6sHH", 0x88, (1 if is_up(packet) else 2) | 8 * retry, 0, target, source, AP,
                      sequence << 4, 7)
    return header + mac + b"\xaa\xaa\3\0\0\0\x88\x8e" + eapol(packet) + bytes(4)


def attribute(kind, value):
    return bytes([kind, 2 + len(value)]) + value


def radius_packet(code, number, attributes, salt=b""):
    body = b"".join(attributes)
    return struct.pack(">BBH", code, number % 256, 20 + len(body)) + hashlib.sha256(salt + body).digest()[:16] + body


def radius(packets, client=1, mtu=1400, names_station=True, authenticated=True, first_id=0):
    """The same exchange behind the access point, with the attributes in hostapd's order."""
    out, state = [], []
    for index, packet in enumerate(packets[1:]):
        message = [attribute(79, packet[at:at + 253]) for at in range(0, len(packet), 253)]
        signature = [attribute(80, bytes(16))] * authenticated
        if is_up(packet):
            caller = [attribute(31, station(client).hex("-").upper().encode())] * names_station
            attributes = [attribute(1, IDENTITY), *caller, attribute(12, struct.pack(">I", mtu)), *message, *state]
        else:
            state = [attribute(24, struct.pack(">II", client, index))] * (packet[0] == 1)
            attributes = message + state
        code = {1: 11, 2: 1, 3: 2, 4: 3}[packet[0]]
        out.append(radius_packet(code, first_id + index // 2, attributes + signature, station(client)))
    return out


def ip(payload, protocol, up, hosts=IPV4, mtu=1500, number=0, **options):
    """The frames of one datagram."""
    source, target = (ipaddress.ip_address(host).packed for host in (hosts if up else hosts[::-1]))
    is_six = len(source) == 16
    step = len(payload) if len(payload) <= mtu - (40 if is_six else 20) else (mtu - (48 if is_six else 20)) // 8 * 8
    frames = []
    for at in range(0, len(payload), step):
        part, more, inner = payload[at:at + step], at + step < len(payload), protocol
        if is_six and step < len(payload):
            part, inner = struct.pack(">BBHI", protocol, 0, at | more, number) + part, 44
        header = (struct.pack(">IHBB", 6 << 28, len(part), inner, 64) if is_six else
                  struct.pack(">BBHHHBBH", 0x45, 0, 20 + len(part), number % 65536, more << 13 | at // 8, 64, inner, 0))
        frames.append(link(header + source + target + part, 0x86DD if is_six else 0x0800, AP, station(0), **options))
    return frames


def datagrams(packets, ports=(40000, 1812), **options):
    """For each RADIUS packet, its frames."""
    out = []
    for packet in packets:
        up = packet[0] == 1
        header = struct.pack(">4H", *(ports if up else ports[::-1]), 8 + len(packet), 0)
        out.append(ip(header + packet, 17, up, number=int.from_bytes(packet[4:8], "big"), **options))
    return out


def flat(lists):
    return [item for items in lists for item in items]


def backhaul(packets, **options):
    return flat(datagrams(radius(packets), **options))


def segment(up, sequence, flags, payload=b"", port=50000):
    header = struct.pack(">HHIIBBHI", *((port, 443) if up else (443, port)), sequence % 2**32, 0, 0x50, flags, 65535, 0)
    return ip(header + payload, 6, up)[0]


def connection(turns, port=50000, size=1000):
    """The SYN, its answer, and a list of frames for each flight. The sequence numbers wrap."""
    at = [2**32 - 500, 7000]
    out = [[segment(True, at[0] - 1, 0x02, port=port)], [segment(False, at[1] - 1, 0x12, port=port)]]
    for turn, flight in enumerate(turns):
        out.append([segment(turn % 2 == 0, at[turn % 2] + offset, 0x10, flight[offset:offset + size], port)
                    for offset in range(0, len(flight), size)])
        at[turn % 2] += len(flight)
    return out


def timed(frames):
    """A frame is a pair of microseconds and bytes; or its bytes, and then a millisecond after the one before it. Bytes
    that repeat a frame of the last 50 ms are a retransmission, and wait a second as a real one would."""
    now, recent = -1000, collections.deque(maxlen=50)
    for frame in frames:
        if isinstance(frame, tuple):
            now, frame = frame
        elif frame in recent:
            now += 1_000_000
            recent.clear()
        else:
            now += 1000
        recent.append(frame)
        yield 1_700_000_000_000_000 + now, frame


def pcap_pieces(frames, kind=ETHERNET, snap=262144, order="<"):
    yield struct.pack(order + "IHHiIII", 0xA1B2C3D4, 2, 4, 0, 0, snap, kind)
    for now, frame in timed(frames):
        yield struct.pack(order + "4I", *divmod(now, 10**6), min(len(frame), snap), len(frame)) + frame[:snap]


def pcap(frames, **options):
    return b"".join(pcap_pieces(frames, **options))


def pcapng(frames, kind=ETHERNET, order="<"):
    """With times in nanoseconds."""
    def block(number, body):
        body += bytes(-len(body) % 4)
        return struct.pack(order + "II", number, len(body) + 12) + body + struct.pack(order + "I", len(body) + 12)
    blocks = [block(0x0A0D0D0A, struct.pack(order + "IHHq", 0x1A2B3C4D, 1, 0, -1)),
              block(1, struct.pack(order + "HHIHHB3xI", kind, 0, 0, 9, 1, 9, 0))]
    blocks += [block(6, struct.pack(order + "5I", 0, *divmod(now * 1000, 2**32), len(frame), len(frame)) + frame)
               for now, frame in timed(frames)]
    return b"".join(blocks)


def many_clients(count, packets, at_once=50):
    """The frames of many clients behind one access point, interleaved in groups."""
    model = datagrams(radius(packets, client=0x7A7B7C7D), ports=(0x7E7F, 1812))
    marks = (b"\x7a\x7b\x7c\x7d", b"7A-7B-7C-7D", b"\x7e\x7f\x07\x14", b"\x07\x14\x7e\x7f")
    for first in range(0, count, at_once):
        for frames in model:
            for client in range(first, min(first + at_once, count)):
                number, port = struct.pack(">I", client), struct.pack(">H", 2000 + client % 60000)
                own = (number, number.hex("-").encode(), port + b"\x07\x14", b"\x07\x14" + port)
                for frame in frames:
                    for mark, value in zip(marks, own):
                        frame = frame.replace(mark, value)
                    yield frame[:46] + number + frame[50:]
