import captures as c
from seeds.capture import FLIGHTS


def seeds():
    older = b"\2" + c.vector(b"\3\3" + bytes(33) + b"\xc0\x30\0", 3)
    older += b"\x0b\0\0\0\x0c" + c.vector(b"\3\0\x1d\1x\4\1\0\0", 3)
    chain = c.record(22, b"\x0b" + c.vector(c.vector(c.vector(b"leaf", 3) + c.vector(b"ca", 3), 3), 3))
    return FLIGHTS[:2] + [chain + c.record(21, b"\1\x70"),
                          c.record(22, older) + c.record(20, b"\1") + c.record(21, b"\2\x28")]
