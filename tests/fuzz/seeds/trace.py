import captures as c
from seeds.capture import PACKETS


def seeds():
    air = [bytes([1 | 4 * (not c.is_up(message))]) + c.vector(c.eapol(message), 2) for message in PACKETS]
    behind = [bytes([2 | 4 * (message[0] != 1)]) + c.vector(message, 2) for message in c.radius(PACKETS)]
    naks = PACKETS[:3] + [c.eap(2, 2, b"\3\x19\x15"), c.eap(1, 3, b"\x19\x20"),
                          c.eap(2, 3, b"\xfe\0\0\0\0\0\0\3\xfe\0\0\0\0\0\0\4"), c.eap(4, 3)]
    refused = [bytes([1 | 4 * (not c.is_up(message))]) + c.vector(c.eapol(message), 2) for message in naks]
    return [b"\1" + b"".join(air), b"\2" + b"".join(behind), b"\1" + b"".join(refused)]
