"""audit on radsecproxy's files, held to what the real radsecproxy does with them."""
import hmac
import pathlib
import random
import re
import socket

import pytest

import configurations as c
import daemons
from audits import SECRET, findings, ids, by_id, write
from daemons import OPENSSLS, RELEASES, Network, certificates, freeradius_conf, openssl_cnf, stack, supplicant_conf
from support import document, pqtoll

pytestmark = pytest.mark.long

WEAK, BLAST, REFUSED, UNKNOWN = "guessable-secret", "no-message-authenticator", "cannot-authenticate", "unknown-setting"
CLASSICAL, NAME, STRANGER = "radsec-classical", "no-server-name", "radsec-open-peer"
UDP = ["type udp", f"secret {daemons.SECRET}"]
PUBLIC = "/etc/ssl/certs/ca-certificates.crt"
ANY_NAME = "CertificateNameCheck off"


@pytest.fixture(autouse=True)
def pki(own_folder):
    certificates("RSA-2048")


def versions(on):
    return "--server", "radsecproxy-" + stack(on).version("radsecproxy"), "--openssl", stack(on).openssl


@pytest.mark.parametrize("spell", [str, str.upper, str.title, lambda text: text.replace("{", "{ # note"),
                                   lambda text: re.sub(r"\t(\w+) (.*)", r"\1 = '\2'", text)])
def test_any_spelling_is_radsecproxys(tmp_path, spell):
    weak = ["type udp", "secret testing123"]
    result = document("audit", write(tmp_path, "a", spell(c.radsecproxy(weak, weak))))
    assert [file["format"] for file in result["files"]] == ["radsecproxy"]
    assert [finding["line"] for finding in result["findings"] if finding["id"] == WEAK] == [3, 8]
    assert REFUSED not in str(result)


def public(text):
    return text.replace("client-ca.pem", PUBLIC)


@pytest.mark.parametrize("text, present, absent", [
    (c.radsecproxy(["type tls", "secret radsec"], ["type DTLS"], tls=[]), {CLASSICAL}, {WEAK, BLAST, NAME, REFUSED}),
    (c.radsecproxy(["type tcp", "secret radsec"]), {WEAK, BLAST}, set()),
    (c.radsecproxy(["type udp", "secret %%" + b"passwordpassword".hex()]), {WEAK}, set()),
    (c.radsecproxy(["type udp", "secret %00" + SECRET]), set(), {WEAK}),
    (c.radsecproxy(*[[*UDP, "RequireMessageAuthenticator on"]] * 2), set(), {BLAST, REFUSED}),
    (c.radsecproxy([*UDP, "RequireMessageAuthenticatorProxy on"], ["type tls"], []), {BLAST}, set()),
    (c.radsecproxy(top="RequireMessageAuthenticator on\n"), {UNKNOWN}, set()),
    (c.radsecproxy(server=["type tls", ANY_NAME], tls=[]), {NAME}, {STRANGER}),
    (c.radsecproxy(server=["type tls", ANY_NAME, "MatchCertificateAttribute CN:/^a$/"], tls=[]), set(), {NAME}),
    (public(c.radsecproxy(["type tls"], tls=[])), set(), {STRANGER}),
    (public(c.radsecproxy(["type tls", "host 192.0.2.0/24"], tls=[])), {STRANGER}, set()),
    (c.radsecproxy(server=["type tls", "DynamicLookupCommand /bin/true"], tls=[]), {UNKNOWN}, set()),
    (c.radsecproxy(server=["type tls", "PSKidentity a", f"PSKkey {SECRET}"]), {UNKNOWN}, {REFUSED}),
    (c.block("server", "a", "type tls"), {UNKNOWN}, {REFUSED}),
    (c.tls_block("TLSVersion TLS1_2"), {CLASSICAL, "classical-server-key"}, {REFUSED}),
], ids=range(15))
def test_settings(tmp_path, text, present, absent):
    found = ids(write(tmp_path, "a", text))
    assert (present - found, absent & found) == (set(), set())


def test_includes(tmp_path):
    write(tmp_path, "etc/clients.conf", "client a {\ntype tls\n}\nclient b {\ntype udp\ninclude keys/b\n}\n")
    write(tmp_path, "etc/keys/b", "secret short\n")
    main = c.tls_block() + "Include *ts.conf\n" + c.block("realm", "*", "ReplyMessage no")
    write(tmp_path, "etc/radsecproxy.conf", main)
    found = findings("etc")
    assert by_id(found, WEAK)["subject"] == "etc/keys/b:1 (client b)"
    assert not {UNKNOWN, REFUSED} & {finding["id"] for finding in found}
    for name in ["absent.d/*.conf", "absent", "radsecproxy.conf"]:
        assert UNKNOWN in ids(write(tmp_path, "etc/radsecproxy.conf", f"{main}Include {name}\n"))


def test_nothing_is_left_with_post_quantum_keys_and_groups(tmp_path):
    certificates("ML-DSA-44", folder="etc")
    write(tmp_path, "etc/openssl.cnf", openssl_cnf("Groups = X25519MLKEM768", "MinProtocol = TLSv1.3"))
    write(tmp_path, "etc/radsecproxy.conf", c.radsecproxy(["type tls"], ["type tls"], tls=[]))
    assert ids("etc/radsecproxy.conf", "etc/openssl.cnf", "--openssl", "3.5") == set()
    write(tmp_path, "etc/radsecproxy.conf", c.radsecproxy(["type tls"], ["type tls"], tls=["TLSVersion TLS1_2"]))
    assert ids("etc/radsecproxy.conf", "etc/openssl.cnf", "--openssl", "3.5") & {CLASSICAL, REFUSED}


DAMAGES = {
    "top": ["LogLevel 3", "LogLevel 3 # note", "LogLevel = 3 # note", "loopprevention ON", "LoopPrevention yes", "}",
            "SNI on", "VerifyEAP off", "Colour blue", "RequireMessageAuthenticator on", "listen a {\n}"],
    "peer": ["secret again", "RequireMessageAuthenticator on", "ServerName a", "tls absent", "Type 'udp'x", "# note",
             "TCPKeepalive on", "port 1812", 'host "127.0.0.2"', "DuplicateInterval 5", "secret", "AddTTL 5"],
    "tls": ["TLSVersion TLS1_3", "TLSVersion tls1_2:", "TLSVersion 1.3", "TLSVersion TLS1_3:TLS1_2", "CRLCheck off",
            "DTLSVersion DTLS1:DTLS1_2", "DTLSVersion DTLS1_2", "Groups X25519MLKEM768", "CipherList HIGH",
            "CipherList NONE-SUCH"]}


def generated():
    for line in DAMAGES["top"]:
        yield c.radsecproxy(top=line + "\n")
    for line in DAMAGES["peer"]:
        yield c.radsecproxy(["type tls", "secret radsec", line], tls=[])
        yield c.radsecproxy(server=[*UDP, line]) if line != "tls absent" else c.radsecproxy(server=["type tls"])
    for line in DAMAGES["tls"]:
        yield c.radsecproxy(["type tls"], tls=[line])
    whole = c.radsecproxy(["type tls"], tls=[], top="ListenUDP 127.0.0.1:1645\n").splitlines()
    for at, line in enumerate(whole):
        if not line.startswith(("\tserver", "\thost")):
            yield c.lines(*whole[:at], *whole[at + 1:])
    yield c.radsecproxy(["type tls"], tls=[]).replace("server.key", "client.key")
    yield c.radsecproxy(["type tls"]) + c.tls_block()


@pytest.mark.parametrize("on", ["3.0", *RELEASES])
def test_audit_knows_whether_it_starts(tmp_path, on):
    outcomes = set()
    with Network() as network:
        for text in generated():
            path = write(tmp_path, "radsecproxy.conf", text)
            real = network.run(*stack(on).command("radsecproxy"), "-f", "-p", "-c", path)
            said = network.run(daemons.PQTOLL, "audit", path, *versions(on))
            # Before 1.10.1 it starts even where it has no TLS to offer.
            works = real.returncode == 0 and "error creating ctx" not in real.stderr
            assert (said.returncode == 0 and REFUSED not in said.stdout) == works, text + real.stderr
            outcomes.add(works)
    assert outcomes == {True, False}


def handshake(network, *words):
    """What OpenSSL's client agrees on with the proxy, or "" where it is refused."""
    words = ["openssl", "s_client", "-connect", "127.0.0.1:2083", "-cert", "client.pem", "-key", "client.key", *words]
    said = network.run(daemons.PQTOLL, "exec", *words, "-brief", input="").stderr
    return said if "CONNECTION ESTABLISHED" in said else ""


@pytest.mark.parametrize("on", OPENSSLS + RELEASES)
def test_audit_knows_its_handshakes(tmp_path, on):
    choose, seen = random.Random(on).choice, set()
    for _ in range(12):
        tls = [choose(["", "TLSVersion TLS1_2", "TLSVersion TLS1_3", "TLSVersion TLS1_2:"]),
               choose(["", "CipherList DEFAULT:!kRSA"])]
        defaults = openssl_cnf(choose(["", "MinProtocol = TLSv1.3", "MaxProtocol = TLSv1.2"]),
                               choose(["", "Groups = X25519MLKEM768", "Groups = X25519MLKEM768", "Groups = P-256"]))
        text = c.radsecproxy(["type tls", ANY_NAME], tls=tls, top="ListenTLS 127.0.0.1:2083\n")
        files = [write(tmp_path, "radsecproxy.conf", text), write(tmp_path, "openssl.cnf", defaults)]
        with Network() as network:
            assert network.radsecproxy(files[0], on=on, openssl_conf=files[1]).started
            real = {CLASSICAL: handshake(network, "-groups", "X25519:P-256") or handshake(network, "-tls1_2"),
                    "rsa-key-transport": handshake(network, "-tls1_2", "-cipher", "kRSA")}
        real = {name for name, agreed in real.items() if agreed}
        assert ids(*files, *versions(on)) & {CLASSICAL, "rsa-key-transport"} == real, text + defaults
        seen.add(len(real))
    assert len(seen) > 1


def apply(text, finding):
    """Each line replaces the option of its name in the finding's block, or joins that block."""
    opener = re.search(r"\((.*)\)", finding["subject"])[1] + " {\n"
    change = finding["change"].replace("NEW-RANDOM-SECRET", daemons.SECRET).replace("YOUR-RADSEC-CA", "server-ca")
    before, rest = text.split(opener)
    options, after = rest.split("}\n", 1)
    for line in change.splitlines():
        if line[0] != "#":
            options = re.sub(rf"(?im)^\t{line.split()[0]} .*\n", "", options) + f"\t{line}\n"
    return before + opener + options + "}\n" + after


def near(client=UDP, server=("type tls",), tls=(), ca="server-ca.pem"):
    """The proxy under audit. It takes RADIUS on port 1645, and sends it on to the far one."""
    return ("ListenUDP 127.0.0.1:1645\n" + c.tls_block(*tls, own="near", trusts="server").replace("server-ca.pem", ca)
            + c.block("client", "127.0.0.1", *client) + c.block("server", "home", "host 127.0.0.1", *server)
            + c.block("realm", "*", "server home"))


@pytest.fixture
def far(tmp_path):
    """A proxy whose certificate has its address, in front of the RADIUS server."""
    for name, subject in [("near", "/CN=near"), ("far", "/CN=127.0.0.1")]:
        pqtoll("exec", "openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "group:P-256", "-noenc",
               "-subj", subject, "-keyout", f"{name}.key", "-out", f"{name}.pem")
    pathlib.Path("near-ca.pem").write_text(pathlib.Path("near.pem").read_text())
    pathlib.Path("trusted.pem").write_text(pathlib.Path("server-ca.pem").read_text())
    pathlib.Path("server-ca.pem").write_text(pathlib.Path("far.pem").read_text())
    return ("ListenTLS 127.0.0.1:2083\n" + c.tls_block(own="far", trusts="near")
            + c.radsecproxy(["type tls", ANY_NAME], UDP))


def logs_in(path, far, on):
    with Network() as network:
        behind = [network.freeradius(freeradius_conf()), network.radsecproxy(far)]
        for daemon in [*behind, network.radsecproxy(path, on=on)]:
            assert daemon.started, daemon.log
        assert daemon.wait_for("TLS connection to .* up"), daemon.log
        return network.eapol_test(supplicant_conf(trust=['ca_cert="trusted.pem"']), port=1645).accepted


@pytest.mark.parametrize("on", OPENSSLS + RELEASES)
@pytest.mark.parametrize("text, name, advice", [
    (near(["type udp", "secret testing123"]), WEAK, "secret"),
    (near(tls=["TLSVersion TLS1_2"]), CLASSICAL, "TLS1_2:TLS1_3"),
    (near(), CLASSICAL, "TLSVersion TLS1_3"),
    (near(), "rsa-key-transport", "CipherList"),
    (near(server=["type tls", ANY_NAME]), NAME, "CertificateNameCheck"),
    (near(server=["type tls", ANY_NAME], ca=PUBLIC), STRANGER, "CACertificateFile"),
    (near(server=["type dtls"]), CLASSICAL, "type TLS"),
], ids=range(7))
def test_each_change_works_on_the_real_proxy(tmp_path, far, on, text, name, advice):
    def advised():
        return [finding for finding in findings(path, *versions(on))
                if finding["id"] == name and advice in (finding["change"] or "")]

    path = write(tmp_path, "radsecproxy.conf", text)
    [finding] = advised()
    if advice == "type TLS":
        finding["subject"] = "(server home)"
    path.write_text(apply(text, finding))
    assert finding["locks_out"] and advised() == [] and logs_in(path, far, on)


def passes_bare_request(path, on):
    """Sends a request without Message-Authenticator and then one with it, and sees which is answered first."""
    bare = b"\x01\x01\x00\x17" + bytes(16) + b"\x01\x03a"
    signed = b"\x01\x02\x00\x29" + bytes(range(16)) + b"\x01\x03a\x50\x12"
    signed += hmac.digest(daemons.SECRET.encode(), signed + bytes(16), "md5")
    with Network() as network:
        assert network.radsecproxy(path, on=on).started
        sender = network.socket(kind=socket.SOCK_DGRAM)
        sender.settimeout(daemons.PATIENCE_S)
        for packet in bare, signed:
            sender.sendto(packet, ("127.0.0.1", 1645))
        return sender.recv(4096)[1] == bare[1]


@pytest.mark.parametrize("on", OPENSSLS + RELEASES)
def test_message_authenticator_is_advised_only_where_it_starts(tmp_path, on):
    text = "ListenUDP 127.0.0.1:1645\n" + c.block("client", "127.0.0.1", *UDP)
    text += c.block("realm", "*", "ReplyMessage no")
    path = write(tmp_path, "radsecproxy.conf", text)
    assert apply(text, by_id(findings(path), BLAST)) == text
    path.write_text(apply(text, by_id(findings(path, *versions(on)), BLAST)))
    assert passes_bare_request(path, on) == (BLAST in ids(path, *versions(on))) == (on in OPENSSLS)
