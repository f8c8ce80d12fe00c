import captures as c


def seeds():
    def challenge(number, eap):
        packet = c.eap(1, number, eap)
        body = bytes([79, 2 + len(packet)]) + packet
        return c.vector(bytes([11, number, 0, 20 + len(body)]) + bytes(16) + body, 2)

    return [bytes([method]) + challenge(1, b"\4") + challenge(2, bytes([kind, 0x20]))
            + challenge(3, bytes([kind]) + b"\xc0\0\0\0\7\x15\3\3")
            + challenge(4, bytes([kind]) + b"\0\0\2\2\x28")
            for method, kind in enumerate([13, 21, 21, 25])]
