import captures as c
import ssh_flights as s
import transports as t

UP, TCP = 0x80, 0x40


def datagrams(flights):
    return b"".join(bytes([UP * (turn % 2 == 0)]) + c.vector(datagram, 2)
                    for turn, flight in enumerate(flights) for datagram in flight)


def segments(turns):
    return b"".join(bytes([TCP | UP * (frame[36:38] == b"\1\xbb") | frame[47]]) + c.vector(frame[38:46] + frame[54:], 2)
                    for frame in t.stream(turns))


def seeds():
    hello, flight, finished = c.flights(server=300, client=150, group=c.X25519)[:3]
    rest = [(False, flight), (True, finished), (False, c.encrypted(60)), (True, 1), (False, 4)]
    quic = t.Quic()
    retried = [quic.client_hello(), [quic.retry()], *quic.flights()]
    return [datagrams(t.dtls_1_2()), datagrams(flight[::-1] for flight in t.dtls_1_2(60)), datagrams(t.dtls_1_3()),
            datagrams(t.Quic(t.V2).flights()), datagrams(retried), segments(s.login()),
            segments([(False, b"220\r\n"), (True, b"STARTTLS\r\n"), (False, b"220\r\n"), (True, hello), *rest]),
            segments([(True, b"\r\n\r\n\0\r\nQUIT\n\x21\0\0\0" + hello), *rest]),
            segments([(True, b"CONNECT a\r\n\r\n" + hello), (False, b"HTTP/1.1 200\r\n\r\n"), *rest])]
