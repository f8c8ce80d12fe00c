"""Hellos with a chosen offer, and the flights of TLS 1.2, for captures."""
import struct

import captures as c

ECDHE, RSA, SCSV, ML_DSA_65 = 0xC030, 0x002F, 0x00FF, 0x0905


def codes(values, width=2):
    return c.vector(struct.pack(f">{len(values)}H", *values), width)


def message(kind, body):
    return bytes([kind]) + c.vector(body, 3)


def alert(description, level=2):
    return c.record(21, bytes([level, description]))


def hello(versions=(4, 3), groups=(c.HYBRID, c.X25519), signatures=(ML_DSA_65, 0x0804), ciphers=(0x1302, ECDHE, SCSV),
          padding=0):
    """`versions` are minor numbers. One alone below TLS 1.3 is stated in the old way, without the extension."""
    is_old = len(versions) == 1 and versions[0] < 4
    extensions = c.extension(10, codes(groups)) + c.extension(13, codes(signatures)) + c.extension(21, bytes(padding))
    extensions += b"" if is_old else c.extension(43, codes([0x2A2A] + [0x300 + minor for minor in versions], 1))
    start = bytes([3, versions[0] if is_old else 3]) + bytes(33)
    return c.record(22, message(1, start + codes(ciphers) + b"\1\0" + c.vector(extensions, 2)))


def old_messages(cipher=ECDHE, secure=True, chain=4500):
    """The messages of a server's first flight in TLS 1.2."""
    extensions = c.vector(c.extension(0xFF01, b"\0"), 2) if secure else b""
    share = message(12, b"\3\0\x1d" + c.vector(bytes(32), 1) + b"\x08\4" + c.vector(bytes(256), 2))
    return [message(2, b"\3\3" + bytes(33) + struct.pack(">HB", cipher, 0) + extensions),
            message(11, c.vector(c.vector(bytes(chain), 3), 3)), *[share] * (cipher != RSA), message(14, b"")]


def old_flights(first=None, **options):
    finished = c.record(20, b"\1") + c.record(22, bytes(40))
    return [first or hello((3,)), b"".join(c.record(22, part) for part in old_messages(**options)),
            c.record(22, message(16, bytes(33))) + finished, finished, b""]


def new_flight(*sizes):
    """A server's flight in TLS 1.3, with a record for each message."""
    return c.server_hello() + b"".join(c.encrypted(5 + size + 17) for size in sizes)
