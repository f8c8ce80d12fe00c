import captures as c


def seeds():
    return [b"\0\0\0\x1a\xc0\0\0\x0d\0\0\1\x37x\0\0\0", c.eap(1, 1, b"\x21\x80\3\0\2\0\1")]
