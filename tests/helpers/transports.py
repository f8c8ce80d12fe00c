"""Builds the datagrams of DTLS and QUIC handshakes, and records real programs' traffic as frames."""
import contextlib
import hmac
import select
import socket
import struct
import threading
import time

from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

import captures as c

V1, V2 = 1, 0x6B3343CF
SALTS = {V1: "38762cf7f55934b34d179ae6a4c80cadccbb7f0a", V2: "0dede3def700a6db819381be6e269dcbf9bd2ed9"}
INITIAL, ZERO_RTT, HANDSHAKE, RETRY = range(4)


def udp(up, payload, port=50000):
    header = struct.pack(">4H", *((port, 443) if up else (443, port)), 8 + len(payload), 0)
    return c.ip(header + payload, 17, up, mtu=65535)[0]


def tcp(up, sequence, acknowledged, flags, payload=b""):
    header = struct.pack(">HHIIBBHI", *((50000, 443) if up else (443, 50000)), sequence, acknowledged, 0x50, flags,
                         65535, 0)
    return c.ip(header + payload, 6, up, mtu=65535)[0]


def stream(turns):
    """A connection with true acknowledgement numbers. A turn is a direction and its bytes, or its flags."""
    at = {True: 1001, False: 900001}
    frames = [tcp(True, 1000, 0, 0x02), tcp(False, 900000, 1001, 0x12)]
    for up, turn in turns:
        flags, payload = (turn, b"") if isinstance(turn, int) else (0, turn)
        frames.append(tcp(up, at[up], at[not up], 0x10 | flags, payload))
        at[up] += len(payload) + (flags & 1)
    return frames


def dtls_record(kind, body, epoch=0, number=0):
    return struct.pack(">BHHHI", kind, 0xFEFD, epoch, 0, number) + c.vector(body, 2)


def dtls_message(kind, sequence, body, size=10000):
    """Its records, one for each fragment."""
    head = bytes([kind]) + len(body).to_bytes(3, "big") + struct.pack(">H", sequence)
    return [dtls_record(22, head + at.to_bytes(3, "big") + c.vector(body[at:at + size], 3))
            for at in range(0, len(body) or 1, size)]


def dtls_client_hello(cookie=b"", random=1, new=False):
    extensions = c.extension(10, c.vector(struct.pack(">2H", c.HYBRID, c.X25519), 2))
    if new:
        extensions += c.extension(43, b"\2\xfe\xfc") + c.extension(51, c.vector(c.extension(c.HYBRID, bytes(1216)), 2))
    return (b"\xfe\xfd" + bytes([random]) * 32 + b"\0" + c.vector(cookie, 1) + b"\0\4\x13\2\xc0\x30\1\0"
            + c.vector(extensions, 2))


def dtls_1_2(size=10000, random=1):
    """The flights of a handshake with a cookie, the client's first: each a list of datagrams."""
    finished = [dtls_record(20, b"\1"), dtls_record(22, bytes(48), epoch=1)]
    server = [(2, b"\xfe\xfd" + bytes(33) + b"\xc0\x30\0"), (11, c.vector(c.vector(bytes(700), 3), 3)),
              (12, b"\3\0\x1d" + c.vector(bytes(32), 1) + b"\x08\4" + c.vector(bytes(256), 2)), (14, b"")]
    return [dtls_message(1, 0, dtls_client_hello(random=random), size),
            dtls_message(3, 0, b"\xfe\xff" + c.vector(b"cookie", 1)),
            dtls_message(1, 1, dtls_client_hello(b"cookie", random), size),
            c.flat(dtls_message(kind, 1 + index, body, size) for index, (kind, body) in enumerate(server)),
            dtls_message(16, 2, bytes(33), size) + finished, finished]


def dtls_1_3():
    def sealed(epoch, size):
        return bytes([0x2C | epoch, 0, 0]) + c.vector(bytes(size + 17), 2)
    extensions = c.extension(43, b"\xfe\xfc") + c.extension(51, c.extension(c.HYBRID, bytes(1120)))
    hello = b"\xfe\xfd" + bytes(33) + b"\x13\2\0" + c.vector(extensions, 2)
    return [dtls_message(1, 0, dtls_client_hello(new=True), 1000),
            dtls_message(2, 0, hello, 1000) + [sealed(2, 900) + sealed(2, 60)], [sealed(2, 60)], [sealed(3, 18)]]


def frames_of(flights):
    return [udp(turn % 2 == 0, datagram) for turn, flight in enumerate(flights) for datagram in flight]


def integer(value):
    return struct.pack(">I", 0x80000000 | value) if value >= 0x4000 else struct.pack(">H", 0x4000 | value)


def crypto(message, start=0, end=None):
    return b"\6" + integer(start) + integer(len(message[start:end])) + message[start:end]


def expand(secret, label, size):
    return hmac.digest(secret, struct.pack(">H", size) + c.vector(b"tls13 " + label, 1) + b"\0\1", "sha256")[:size]


class Quic:
    """One connection's packets. Only Initial packets are really sealed (RFC 9001 section 5)."""

    def __init__(self, version=V1, first_id=b"firstone", ids=(b"client", b"theserver")):
        self.version, self.first_id, self.ids, self.token = version, first_id, ids, b""
        self.numbers, self.server_id = {True: 0, False: 0}, first_id

    def header(self, up, kind, low_bits=0):
        ids = (self.server_id, self.ids[0]) if up else self.ids
        self.server_id = self.server_id if up else self.ids[1]
        return (struct.pack(">BI", 0xC0 | (kind + (self.version == V2)) % 4 << 4 | low_bits, self.version)
                + c.vector(ids[0], 1) + c.vector(ids[1], 1))

    def initial(self, up, frames, size=1200, width=2):
        secret = hmac.digest(bytes.fromhex(SALTS[self.version]), self.first_id, "sha256")
        secret = expand(secret, b"client in" if up else b"server in", 32)
        prefix = b"quicv2 " if self.version == V2 else b"quic "
        key, iv, header_key = (expand(secret, prefix + name, n) for name, n in ((b"key", 16), (b"iv", 12), (b"hp", 16)))
        number, token = self.numbers[up], self.token * up
        self.numbers[up] += 1
        header = self.header(up, INITIAL, width - 1) + integer(len(token)) + token
        frames = frames.ljust(max(size - len(header) - 2 - width - 16, 4), b"\0")
        header += integer(width + len(frames) + 16) + (number % 256**width).to_bytes(width, "big")
        sealed = AESGCM(key).encrypt((int.from_bytes(iv, "big") ^ number).to_bytes(12, "big"), frames, header)
        mask = Cipher(algorithms.AES(header_key), modes.ECB()).encryptor().update(sealed[4 - width:][:16])
        masked = bytes(byte ^ bits for byte, bits in zip(header[-width:], mask[1:]))
        return bytes([header[0] ^ mask[0] & 15]) + header[1:-width] + masked + sealed

    def handshake(self, up, size=100):
        return self.header(up, HANDSHAKE) + integer(size) + b"h" * size

    def short(self, up):
        return b"\x43" + self.ids[up] + b"s" * 30

    def retry(self):
        self.ids, self.token = (self.ids[0], b"otherid"), b"token"
        self.first_id = self.ids[1]
        return self.header(False, RETRY) + self.token + bytes(16)

    def client_hello(self):
        hello = c.client_hello()[5:]
        return [self.initial(True, crypto(hello, 0, 1000)), self.initial(True, crypto(hello, 1000))]

    def rest(self):
        """The flights after the ClientHello."""
        ack = b"\2\0\0\0\0"
        return [[self.initial(False, ack + crypto(c.server_hello()[5:]), 0) + self.handshake(False),
                 self.handshake(False, 1100) + self.short(False)],
                [self.initial(True, ack, 1000) + self.handshake(True) + self.short(True)], [self.short(False)]]

    def flights(self):
        return [self.client_hello(), *self.rest()]


@contextlib.contextmanager
def recorder(kind, server_port, frames):
    """Gives a port on loopback that leads to the server's. What passes is added to `frames`, for one client."""
    near, far, done = socket.socket(type=kind), socket.socket(type=kind), threading.Event()
    near.bind(("127.0.0.1", 0))
    is_tcp, turns, times = kind == socket.SOCK_STREAM, [], []
    if is_tcp:
        near.listen()

    def carry():
        while not select.select([near], [], [], 0.02)[0]:
            if done.is_set():
                return
        client = near.accept()[0] if is_tcp else near
        if not is_tcp:
            near.connect(near.recvfrom(1, socket.MSG_PEEK)[1])
        far.connect(("127.0.0.1", server_port))
        with client, contextlib.suppress(ConnectionError):
            while (ready := select.select([client, far], [], [], 0.02)[0]) or not done.is_set():
                for end in ready:
                    data = end.recv(1400 if is_tcp else 65000)
                    if not data:
                        return
                    turns.append((end is client, data))
                    times.append(time.monotonic_ns() // 1000)
                    (far if end is client else client).sendall(data)

    thread = threading.Thread(target=carry)
    thread.start()
    try:
        yield near.getsockname()[1]
    finally:
        done.set()
        thread.join()
        near.close()
        far.close()
    made = stream(turns) if is_tcp else [udp(*turn) for turn in turns]
    frames += zip((now - times[0] for now in times[:1] * 2 * is_tcp + times), made)
