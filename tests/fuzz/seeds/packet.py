import captures as c
from seeds.capture import PACKETS, RADIO, TUNNEL, WRAPPED


def seeds():
    return [RADIO[1], *TUNNEL, *WRAPPED, c.segment(True, 1, 16, b"x"), *c.backhaul(PACKETS[:2], hosts=c.IPV6, mtu=100)]
