"""The cause of a failure and the side behind it, on captures of real daemons."""
import contextlib
import re
import socket
import ssl
import threading

import pytest

import daemons as d
from support import PQTOLL
from analyses import analyze, findings, open_tap, read_tap

pytestmark = pytest.mark.long

ALLOW_13 = ('tls_max_version = "1.3"', 'ecdh_curve = ""')
ONLY_13 = (*ALLOW_13, 'tls_min_version = "1.3"')


def captured(server, supplicant, *words, sig="RSA-2048", **options):
    """The analysis of one log-in. `server` is the lines of FreeRADIUS's tls-config, or None for hostapd's server."""
    d.certificates(sig)
    with d.Network() as network:
        daemon = (network.hostapd(d.hostapd_server_conf("tls_flags=[ENABLE-TLSv1.3]")) if server is None
                  else network.freeradius(d.freeradius_conf(*server)))
        assert daemon.started, daemon.log
        tap = open_tap(network)
        network.eapol_test(supplicant, *words, **options)
        return analyze(read_tap(tap))


def cause(result):
    cell, = result["cells"]
    return cell["failure"] and (cell["failure"]["id"], cell["failure"]["by"])


SERVERS = pytest.mark.parametrize("server", [ALLOW_13, None], ids=["freeradius", "hostapd"])
METHODS = pytest.mark.parametrize("method", ["TLS", "TTLS", "PEAP"])
VERSIONS = pytest.mark.parametrize("version", ["", d.TLS13], ids=["1.2", "1.3"])


@SERVERS
@METHODS
@VERSIONS
def test_a_client_that_refuses_the_servers_certificate(server, method, version):
    supplicant = d.supplicant_conf(method, version, trust=['ca_cert="client-ca.pem"'])
    assert cause(captured(server, supplicant)) == ("tls-alert", "client")


@SERVERS
@VERSIONS
@pytest.mark.parametrize("method, inner", [("TTLS", "auth=PAP"), ("PEAP", "auth=MSCHAPV2")])
def test_a_wrong_password_is_only_a_rejection(server, version, method, inner):
    supplicant = d.supplicant_conf(method, version, 'password="wrong"', f'phase2="{inner} mschapv2_retry=0"')
    assert cause(captured(server, supplicant)) == ("rejected", "server")


@SERVERS
def test_a_method_that_the_server_lacks(server):
    result = captured(server, d.supplicant_conf("MD5"))
    assert cause(result) == ("no-common-method", None)
    assert "proposed tls, and the client's Nak asked for md5" in result["cells"][0]["failure"]["message"]


@pytest.mark.parametrize("server, sig, version, words", [
    (ONLY_13, "RSA-2048", "", "TLS 1.2 at most"), (None, "ML-DSA-44", "", "TLS 1.2 at most"),
    (ALLOW_13, "ML-DSA-44", d.TLS13, "no post-quantum group or signature")])
def test_an_old_client_is_refused(server, sig, version, words):
    result = captured(server, d.supplicant_conf("PEAP", version, trust=[]), sig=sig, on="3.0")
    assert cause(result) == ("hello-refused", "server") and words in result["cells"][0]["failure"]["message"]


def test_the_advice_ends_rsa_key_transport():
    supplicant = d.supplicant_conf("PEAP", 'openssl_ciphers="AES128-SHA:ECDHE-RSA-AES128-SHA"')
    before = findings(captured(['cipher_list = "DEFAULT"'], supplicant))
    after = captured(re.findall(r'cipher_list = ".*?"', before["rsa-key-transport"]["fix"]), supplicant)
    assert cause(after) is None and not {"rsa-key-transport", "no-secure-renegotiation"} & set(findings(after))


def test_the_advised_fragment_size_fits_behind_a_controller():
    attributes = [f"-N26:x:{'00' * 150}"] * 2
    before = findings(captured(ALLOW_13, d.supplicant_conf("TLS", d.TLS13), *attributes))
    size, = re.findall(r"fragment_size to (\d+)", before["ip-fragmentation"]["fix"])
    after = captured(ALLOW_13, d.supplicant_conf("TLS", d.TLS13, f"fragment_size={size}"), *attributes)
    assert cause(after) is None and 1450 < after["cells"][0]["radius"]["largest_request_bytes"] <= 1472


def answer_in_part(listener, version, count):
    """Sends so many bytes of OpenSSL's answer, closes its half, and reads on."""
    context, incoming, outgoing = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), ssl.MemoryBIO(), ssl.MemoryBIO()
    context.load_cert_chain("server.pem", "server.key")
    context.maximum_version = version
    tls = context.wrap_bio(incoming, outgoing, server_side=True)
    with listener.accept()[0] as connection:
        while not outgoing.pending:
            incoming.write(connection.recv(65536))
            with contextlib.suppress(ssl.SSLWantReadError):
                tls.do_handshake()
        connection.sendall(outgoing.read(count) if count else b"")
        connection.shutdown(socket.SHUT_WR)
        while connection.recv(65536):
            pass


@pytest.mark.parametrize("version", [ssl.TLSVersion.TLSv1_2, ssl.TLSVersion.TLSv1_3], ids=["1.2", "1.3"])
@pytest.mark.parametrize("count, failure", [(0, "hello-refused"), (700, "flight-cut")])
def test_openssls_alert_at_an_early_close_is_not_the_cause(version, count, failure):
    d.certificates("RSA-2048")
    with d.Network() as network:
        tap, listener = open_tap(network), network.socket(kind=socket.SOCK_STREAM)
        listener.bind(("127.0.0.1", 4433))
        listener.listen()
        server = threading.Thread(target=answer_in_part, args=(listener, version, count), daemon=True)
        server.start()
        client = network.run(PQTOLL, "exec", "openssl", "s_client", "-connect", "127.0.0.1:4433", "-groups", "X25519",
                             input="")
        server.join()
        assert "unexpected eof" in client.stderr
        assert cause(analyze(read_tap(tap))) == (failure, "server")
