import captures as c
from seeds.capture import PACKETS, RADIO, TUNNEL


def seeds():
    return [RADIO[1], *TUNNEL, c.segment(True, 1, 16, b"x"), *c.backhaul(PACKETS[:2], hosts=c.IPV6, mtu=100)]
