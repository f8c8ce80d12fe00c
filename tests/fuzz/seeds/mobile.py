import captures as c


def seeds():
    tunnel = c.extension(8, c.extension(21, b"\1" + bytes(8)))
    return [b"\x34\xff\0\x09\0\0\0\1\0\0\0\x85\1\0\1\0x",
            b"\x21\x33" + c.vector(bytes(12) + c.extension(19, b"\1") + c.extension(57, b"\2" + bytes(12)) + tunnel, 2)]
