"""pqtoll tls --target and pqtoll serve on the loopback address: with each other, with OpenSSL's tools, and with servers
that misbehave."""
import contextlib
import re
import socket
import struct
import subprocess
import threading

import pytest

from support import PQTOLL, document, pqtoll, refusal

pytestmark = pytest.mark.long

SERVER = ["-cert", "certs/server.pem", "-key", "certs/server.key"]
CA = ["--ca", "certs/server-ca.pem"]


@pytest.fixture(autouse=True)
def certificates(own_folder):
    pqtoll("pki", "--sig", "ML-DSA-44", "--out", "certs")


@contextlib.contextmanager
def listening(*words):
    """The address that a pqtoll command says it listens on."""
    with subprocess.Popen([PQTOLL, *words], stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                          text=True) as server:
        try:
            yield next(found[0] for line in server.stdout if (found := re.search(r"127\.0\.0\.1:\d+", line)))
        finally:
            server.terminate()


def s_server(*words):
    return listening("exec", "openssl", "s_server", "-accept", "127.0.0.1:0", *SERVER, *words)


def measure(target, *words):
    [cell] = document("tls", "--target", target, "--baseline", "none", "--runs", 2, *words)["cells"]
    assert cell["attempts"] == 2 and cell["completed"] == (0 if cell["failure"] else 2)
    return cell


def test_our_client_against_s_server():
    with s_server("-www", "-Verify", "1", "-CAfile", "certs/client-ca.pem", "-verify_return_error") as target:
        full, resumed = (measure(target, "--pki", "certs", "--mutual", "--session", s) for s in ("full", "resumed"))
        assert "certificate_required" in measure(target, *CA)["failure"]["message"]
    assert full["negotiated"] == {"tls": "1.3", "kem": "X25519MLKEM768", "sig": "ML-DSA-44", "resumed": False}
    assert resumed["negotiated"]["resumed"] and not full["failure"] and not resumed["failure"]
    assert (full["basis"], full["link"], full["cpu_ms"]["server"]) == ("measured", None, None)


def test_s_client_against_our_server():
    with listening("serve", "--pki", "certs", "--listen", "0") as target:
        first, second = (
            pqtoll("exec", "openssl", "s_client", "-connect", target, "-CAfile", "certs/server-ca.pem", "-ign_eof",
                   "-verify_return_error", "-groups", "MLKEM1024", session, "ticket", input="GET /7 HTTP/1.0\r\n\r\n")
            for session in ("-sess_out", "-sess_in"))
    assert "group: MLKEM1024" in first.stdout and "Verification: OK" in first.stdout
    assert "Content-Length: 7\n\n" + "\0" * 7 in first.stdout and "Reused, TLSv1.3" in second.stdout


def test_the_tables_name_the_signature_that_the_target_chose():
    with listening("serve", "--pki", "certs", "--listen", "0") as target:
        words = ["tls", "--target", target, *CA, "--baseline", "none", "--runs", 1, "--watts", 1, "--session"]
        both, resumed = (pqtoll(*words, sessions).stdout for sessions in ("full,resumed", "resumed"))
    assert re.findall(r"^(\S+)/X25519MLKEM768", both, re.M) == ["ML-DSA-44"] * 4
    assert re.findall(r"^(\S+)/X25519MLKEM768", resumed, re.M) == ["resumed"] * 2


def test_our_client_against_our_server_by_an_interface():
    with listening("serve", "--sig", "Falcon-512", "--listen", "0", "--workers", "2") as target:
        cells = document("tls", "--target", target, "--via", "lo", "--insecure", "--kem", "HQC-1", "--payload", 99999,
                         "--clients", 4, "--runs", 8)["cells"]
        assert "cannot listen" in refusal("serve", "--listen", target, status=1)
    assert [(c["negotiated"]["kem"], c["negotiated"]["sig"], c["completed"]) for c in cells] == [
        ("X25519", "Falcon-512", 8), ("HQC-1", "Falcon-512", 8)]


@pytest.mark.parametrize("server, client, failure", [
    ("-www", "", "untrusted"),
    ("-www", "--ca certs/client-ca.pem", "untrusted"),
    ("-www", "--ca certs/server-ca.pem --server-name other.test", "untrusted"),
    ("-www", "--ca certs/server-ca.pem --server-name radius.test", None),
    ("-www", "--insecure --sig ML-DSA-87", "downgrade"),
    ("-www", "--insecure --payload 100000", "incomplete"),
    ("-www -groups X25519", "--insecure", "hello-refused"),
    ("-www -tls1_2", "--insecure", "hello-refused"),
    ("-www -num_tickets 0", "--insecure --session resumed", "not-resumed"),
    ("", "--insecure --timeout 200ms", "timeout")])
def test_what_a_server_does_not_give_is_named(server, client, failure):
    with s_server(*server.split()) as target:
        assert (measure(target, *client.split())["failure"] or {}).get("id") == failure


def test_with_the_systems_roots_the_host_must_be_the_certificates_name(monkeypatch):
    pqtoll("pki", "--sig", "ML-DSA-44", "--out", "certs", "--server-name", "localhost", "--force")
    monkeypatch.setenv("SSL_CERT_FILE", "certs/server-ca.pem")
    with s_server("-www") as target:
        assert not measure(target.replace("127.0.0.1", "localhost"))["failure"]
        assert "IP address mismatch" in measure(target)["failure"]["message"]
        assert not measure(target, "--server-name", "localhost")["failure"]


def answer_twice(listener, answer):
    for _ in range(2):
        with listener.accept()[0] as connection:
            connection.recv(65536)
            connection.sendall(answer)


@pytest.mark.parametrize("answer, failure", [
    (b"HTTP/1.1 400 Bad Request\r\n\r\n", "not-tls"), (b"", "hello-refused"),
    (b"\x16\3\3\0\x50\2", "flight-cut"), ("stall", "timeout"), ("shut", "refused")])
def test_a_server_that_is_none_is_named(answer, failure):
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        if answer != "shut":
            listener.listen()
        if isinstance(answer, bytes):
            threading.Thread(target=answer_twice, args=(listener, answer), daemon=True).start()
        cell = measure("127.0.0.1:%d" % listener.getsockname()[1], "--insecure", "--timeout", "300ms")
    assert cell["failure"]["id"] == failure
    assert failure != "timeout" or "300ms" in cell["failure"]["message"]


def test_a_reset_of_a_long_hello_names_both_who_may_have_sent_it():
    def reset_twice():
        for _ in range(2):
            with listener.accept()[0] as connection:
                connection.recv(100)
                connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=reset_twice, daemon=True).start()
        target = "127.0.0.1:%d" % listener.getsockname()[1]
        failure = measure(target, "--insecure", "--kem", "SecP384r1MLKEM1024")["failure"]
    assert (failure["id"], failure["by"]) == ("hello-refused", None)
    assert all(words in failure["message"] for words in ("middlebox", "several segments", "SecP384r1MLKEM1024"))


def test_the_server_outlasts_bad_and_silent_clients():
    with listening("serve", "--pki", "certs", "--listen", "0", "--timeout", "300ms") as target:
        address = ("127.0.0.1", int(target.split(":")[1]))
        with socket.create_connection(address, 5) as silent, socket.create_connection(address, 5) as plain:
            plain.sendall(b"GET / HTTP/1.0\r\n\r\n")
            assert measure(target, *CA)["completed"] == 2
            assert silent.recv(1) == b""
