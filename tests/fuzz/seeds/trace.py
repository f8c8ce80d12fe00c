import captures as c
from seeds.capture import PACKETS


def seeds():
    air = [bytes([1 | 4 * (not c.is_up(message))]) + c.vector(c.eapol(message), 2) for message in PACKETS]
    behind = [bytes([2 | 4 * (message[0] != 1)]) + c.vector(message, 2) for message in c.radius(PACKETS)]
    return [b"\1" + b"".join(air), b"\2" + b"".join(behind)]
