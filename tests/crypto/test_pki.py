"""pqtoll pki against the openssl command, and the user's own files in wifi."""
import pathlib
import ssl

import pytest

from support import document, finding_ids, forget_disturbance, openssl, pqtoll, refusal, wifi

FILES = {"server-ca.pem", "client-ca.pem", "server.pem", "server.key", "client.pem", "client.key"}


def der_sizes(path):
    blocks = pathlib.Path(path).read_text().split("-----END CERTIFICATE-----\n")[:-1]
    return [len(ssl.PEM_cert_to_DER_cert(block + "-----END CERTIFICATE-----")) for block in blocks]


@pytest.mark.parametrize("sig", ["RSA-2048", "ECDSA-P384", "ML-DSA-65", "Falcon-512", "MLDSA44-Ed25519", "HAETAE-2"])
def test_chains_verify_strictly_and_have_the_sizes_given(sig):
    rows = document("pki", "--sig", sig, "--intermediates", "2", "--server-name", "eap.example.org",
                    "--out", "my pki")["certificates"]
    assert {path.name for path in pathlib.Path("my pki").iterdir()} == FILES
    for side, checks in ("server", ("-verify_hostname", "eap.example.org")), ("client", ()):
        chain = f"my pki/{side}.pem"
        openssl("verify", "-x509_strict", "-purpose", f"ssl{side}", *checks, "-CAfile", f"my pki/{side}-ca.pem",
                "-untrusted", chain, chain)
        assert der_sizes(chain) == [row["bytes"] for row in rows if row["side"] == side and row["sent"]]
        assert pathlib.Path(f"my pki/{side}.key").stat().st_mode & 0o777 == 0o600
    openssl("verify", "-CAfile", "my pki/client-ca.pem", "-untrusted", "my pki/server.pem", "my pki/server.pem",
            status=2)
    assert all(300 < row["ecdsa_bytes"] < row["bytes"] for row in rows)


def test_nothing_is_overwritten_without_force():
    pathlib.Path("out").mkdir()
    pathlib.Path("out/client.key").write_text("mine")
    assert "out/client.key exists" in refusal("pki", "--out", "out")
    assert [path.read_text() for path in pathlib.Path("out").iterdir()] == ["mine"]
    pqtoll("pki", "--out", "out", "--force")
    assert pathlib.Path("out/client.key").stat().st_mode & 0o777 == 0o600


def test_a_server_name_cannot_carry_settings():
    assert "not a DNS name" in refusal("pki", "--out", "out", "--server-name", 'a",IP:1.2.3.4')


def test_wifi_takes_a_folder():
    pqtoll("pki", "--sig", "Falcon-512", "--ca-sig", "ML-DSA-44", "--intermediates", "1", "--out", "my $pki")
    pqtoll("wifi", "--pki", "my $pki", "--runs", "1", "--link", "wired")
    forget_disturbance("pqtoll.db")
    baseline, cell = document("report")["cells"]
    assert [cell[field] for field in ("sig", "ca_sig", "intermediates", "pki", "completed")] == [
        "Falcon-512", "ML-DSA-44", 1, "my $pki", 1]
    assert baseline["intermediates"] == 1 and cell["over_baseline"]
    assert "exclude each other" in refusal("wifi", "--pki", "my $pki", "--sig", "Ed25519")


@pytest.mark.long
def test_wifi_takes_files_that_openssl_made():
    openssl("req", "-x509", "-newkey", "rsa:2560", "-noenc", "-keyout", "ca.key", "-out", "ca.pem", "-subj",
            "/CN=Campus",
            "-addext", "basicConstraints=critical,CA:TRUE")
    for side in "server", "client":
        openssl("req", "-x509", "-newkey", "ML-DSA-44", "-noenc", "-keyout", f"{side}.key", "-outform", "DER", "-out",
                f"{side}.cer", "-subj", f'/CN=A "{side}"', "-CA", "ca.pem", "-CAkey", "ca.key")
    words = [word for side in ("server", "client") for word in (
        f"--{side}-chain", f"{side}.cer", f"--{side}-key", f"{side}.key", f"--{side}-ca", "ca.pem")]
    results = document("wifi", "--runs", "1", "--link", "wired", "--baseline", "none", *words)
    [cell] = results["cells"]
    assert (cell["sig"], cell["ca_sig"], cell["completed"]) == ("ML-DSA-44", "RSA-2560", 1)
    assert "root-appended" in finding_ids(results)
    [modelled] = wifi("--engine", "model", *words)
    assert modelled["flight_bytes"]["client"] == cell["flight_bytes"]["client"]
    assert wifi(*words[:6], "--method", "peap")[0]["completed"] == 1


@pytest.mark.parametrize("spoil,text", [
    (lambda: pathlib.Path("a/server.pem").unlink(), "cannot read a/server.pem"),
    (lambda: pathlib.Path("a/server.pem").write_text("hello"), "a/server.pem holds no certificate"),
    (lambda: pathlib.Path("a/server.pem").write_text(pathlib.Path("b/server.pem").read_text()[:300]), "cut short"),
    (lambda: pathlib.Path("b/client.key").rename("a/client.key"), "the key in a/client.key does not match"),
    (lambda: pathlib.Path("b/server-ca.pem").rename("a/server-ca.pem"), "does not verify"),
    (lambda: pathlib.Path("a/server.key").write_text(""), "holds no private key"),
    (lambda: openssl("pkey", "-in", "b/server.key", "-aes128", "-passout", "pass:x", "-out", "a/server.key"),
     "needs its password"),
])
def test_bad_files_are_refused_before_anything_starts(spoil, text):
    for folder in "ab":
        pqtoll("pki", "--sig", "ECDSA-P256", "--out", folder)
    spoil()
    assert text in refusal("wifi", "--pki", "a")
    assert not pathlib.Path("pqtoll.db").exists()
