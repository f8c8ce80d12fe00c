"""The causes that probe and load name, against a RADIUS server made here that spoils a real TLS handshake."""
import contextlib
import pathlib
import ssl
import struct
import subprocess

import pytest

import captures as c
from radius_servers import attributes, eap_of, relay, reply
from support import document, finding_ids, pqtoll, refusal

pytestmark = pytest.mark.long

SECRET, ACCEPT, REJECT, CHALLENGE = "secret", 2, 3, 11
WORDS = ["--secret-file", "secret", "--pki", "pki"]
VERSIONS = {"1.2": ssl.TLSVersion.TLSv1_2, "1.3": ssl.TLSVersion.TLSv1_3}


@pytest.fixture(autouse=True)
def files(own_folder):
    pqtoll("pki", "--sig", "ECDSA-P256", "--intermediates", 2, "--out", "pki")
    pathlib.Path("secret").write_text(SECRET)


class Mock:
    """EAP-TLS as far as the server's first flight, which `spoil` changes; it may give several messages. After that
    every packet gets `ending`: a RADIUS code, or None for silence."""

    def __init__(self, version="1.2", spoil=lambda flight: [flight], ending=REJECT, methods=(c.TLS,), states_more=0):
        self.spoil, self.ending, self.methods, self.states_more, self.sessions = spoil, ending, methods, states_more, {}
        self.context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.context.minimum_version = self.context.maximum_version = VERSIONS[version]
        self.context.load_cert_chain("pki/server.pem", "pki/server.key")

    def converse(self):
        """Is sent each EAP response's body, and gives the next request's."""
        for method in self.methods:
            body = yield bytes([method, 0x20])
            if body[0] == method == c.TLS:
                break
        else:
            return REJECT
        inward, outward = ssl.MemoryBIO(), ssl.MemoryBIO()
        tunnel = self.context.wrap_bio(inward, outward, server_side=True)
        while True:
            inward.write(body[6 if body[1] & 0x80 else 2:])
            if not body[1] & 0x40:
                break
            body = yield b"\x0d\0"
        with contextlib.suppress(ssl.SSLError):
            tunnel.do_handshake()
        flight = outward.read()
        for message in self.spoil(flight) if flight[0] == 22 else [flight]:
            for piece in c.fragments(message + bytes(self.states_more), 1000)[:-(-len(message) // 1000)]:
                yield b"\x0d" + (piece if piece[0] & 0x80 or not self.states_more else b"\0" + piece[1:-1])
        while self.ending == CHALLENGE:
            yield b"\x0d\0"
        return self.ending

    def answer(self, request, _):
        state, eap = dict(attributes(request)).get(24, request[4:20]), eap_of(request)
        is_new = state not in self.sessions
        session = self.sessions.setdefault(state, self.converse())
        try:
            packet = c.eap(1, eap[1] + 1, session.send(None if is_new else eap[4:]))
        except StopIteration as end:
            return [reply(end.value, request, [(79, c.eap(4, eap[1]))], SECRET)] if end.value else []
        pairs = [(79, packet[at:at + 253]) for at in range(0, len(packet), 253)]
        return [reply(CHALLENGE, request, pairs + [(24, state)], SECRET)]


def run(mock, command, *words):
    with relay(None, down=mock.answer) as address:
        return command(words[0], "--target", address, *WORDS, *words[1:])


def probe(mock, command=document):
    return run(mock, command, "probe", "--pace", 0, "--kem", "X25519")


def load(mock, *words):
    cell, = run(mock, document, "load", "--kem", "P-256", "--runs", 1, "--meter", "none",
                *words)["cells"]
    return cell["failure"]


def cause(failure):
    return failure["id"], failure["by"]


def records(flight):
    found = []
    while flight:
        size = 5 + struct.unpack_from(">H", flight, 3)[0]
        found, flight = found + [flight[:size]], flight[size:]
    return found


CUTS = {"in-the-hello": lambda flight: flight[:40], "after-the-hello": lambda flight: records(flight)[0],
        "in-the-chain": lambda flight: flight[:900], "after-the-chain": lambda flight: b"".join(records(flight)[:-2]),
        "in-a-header": lambda flight: b"".join(records(flight)[:-1]) + flight[:3],
        "before-the-last-message": lambda flight: b"".join(records(flight)[:-1]),
        "last-byte": lambda flight: flight[:-1]}


@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.parametrize("place", CUTS)
def test_a_cut_flight_gets_no_verdict(version, place):
    result = probe(Mock(version, lambda flight: [CUTS[place](flight)]))
    assert cause(result["probe"]["failure"]) == ("flight-cut", "server")
    assert not result["cells"] and result["probe"]["verified"] is None and result["probe"]["login"] is None
    assert finding_ids(result) & {"flight-cut", "probe-unanswered", "pq-hello-fails", "untrusted"} == {"flight-cut"}


def test_a_flight_that_ends_with_a_record_inside_a_message():
    def spoil(flight):
        hello, chain = records(flight)[:2]
        return [hello + c.record(22, chain[5:500])]
    assert "inside a handshake message" in probe(Mock(spoil=spoil))["probe"]["failure"]["message"]
    text = probe(Mock(spoil=spoil), pqtoll).stdout
    assert "FAILS: flight-cut, by server" in text and "Fits" not in text


@pytest.mark.parametrize("ending", [REJECT, CHALLENGE, None])
def test_load_names_a_cut_whatever_follows_it(ending):
    mock = Mock("1.3", lambda flight: [CUTS["before-the-last-message"](flight)], ending)
    assert cause(load(mock, "--timeout", "2s")) == ("flight-cut", "server")


def test_a_flight_that_is_shorter_than_it_states():
    failure = probe(Mock(states_more=1))["probe"]["failure"]
    assert cause(failure) == ("flight-cut", "server") and "that it states" in failure["message"]


@pytest.mark.parametrize("version", VERSIONS)
def test_a_flight_in_several_messages_is_not_cut(version):
    result = probe(Mock(version, records))
    assert result["cells"] and result["probe"]["verified"] and "flight-cut" not in finding_ids(result)


def without_renegotiation_info(flight):
    hello, *rest = records(flight)
    start = 44 + hello[43] + 3
    assert b"\xff\1\0\1\0" in hello[start:]
    body = hello[9:start] + c.vector(hello[start + 2:].replace(b"\xff\1\0\1\0", b""), 2)
    return [c.record(22, b"\2" + c.vector(body, 3)) + b"".join(rest)]


def test_a_server_without_secure_renegotiation():
    result = probe(Mock(spoil=without_renegotiation_info))
    assert cause(result["probe"]["failure"]) == ("no-secure-renegotiation", "server")
    assert [finding["id"] for finding in result["findings"]].count("no-secure-renegotiation") == 1
    assert "tls-alert" not in finding_ids(result) and result["probe"]["login"]["failure"] == "no-secure-renegotiation"
    assert len(result["certificates"]) > 3 and not result["cells"]
    assert "no-secure-renegotiation" not in finding_ids(probe(Mock()))


@pytest.mark.parametrize("answer", [[b"\x15\3\3\0\2\2\x28"], []], ids=["alert", "reject"])
def test_a_refused_hello(answer):
    said = probe(Mock(spoil=lambda _: answer), lambda *words: refusal(*words, status=1))
    assert "hello-refused, by server" in said
    assert cause(load(Mock(spoil=lambda _: answer))) == ("hello-refused", "server")


@pytest.mark.parametrize("methods", [(4,), (4, 6)], ids=["reject", "another"])
def test_no_common_method(methods):
    result = probe(Mock(methods=methods))
    assert cause(result["probe"]["failure"]) == ("no-common-method", None) and not result["cells"]
    assert cause(load(Mock(methods=methods))) == ("no-common-method", None)


@pytest.mark.parametrize("dates", [("20200101000000Z", "20210101000000Z"), ("20900101000000Z", "20910101000000Z")])
def test_a_certificate_outside_its_dates(dates):
    pqtoll("exec", "openssl", "req", "-x509", "-key", "pki/server.key", "-subj", "/CN=radius.test", "-not_before",
           dates[0], "-not_after", dates[1], "-out", "pki/server.pem", stdin=subprocess.DEVNULL)
    with relay(None, down=Mock("1.3").answer) as address:
        words = ("probe", "--target", address, "--secret-file", "secret", "--pace", 0, "--kem", "X25519")
        result, text = document(*words), pqtoll(*words).stdout
    assert {finding["severity"] for finding in result["findings"] if finding["id"] == "certificate-expired"} == {"high"}
    assert result["cells"] and not any(cell["completed"] for cell in result["cells"])
    assert "FAILS: certificate-expired" in text


@pytest.mark.parametrize("id, spoil", [("flight-cut", lambda flight: [flight[:900]]),
                                       ("no-secure-renegotiation", without_renegotiation_info)])
def test_a_fault_of_tls_1_2_alone_withholds_the_verdict(id, spoil):
    mock = Mock("1.3", lambda flight: [flight] if b"\0\x2b\0\2\3\4" in records(flight)[0] else spoil(flight))
    mock.context.minimum_version = VERSIONS["1.2"]
    result = probe(mock)
    assert result["probe"]["negotiated"]["tls"] == "1.3" and result["probe"]["verified"]
    assert cause(result["probe"]["failure"]) == (id, "server") and not result["cells"]
