import captures as c
import transports as t


def seeds():
    hello = c.client_hello((c.X25519,))[5:]
    frames = b"\3\5\0\1\0\0\0\1\1\1" + t.crypto(hello) + b"\1\0\0\x1c\x41\x28\6\2no"
    return [frames, t.Quic().retry(), b"\x80\0\0\0\0\1a\1b\0\0\0\1"] + [
        quic.initial(True, frames, 0) + quic.handshake(True, 30) + quic.short(True) for quic in map(t.Quic, t.SALTS)]
