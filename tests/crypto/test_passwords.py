"""PKCS#12 files and encrypted keys: they open with their password, which goes nowhere else."""
import base64
import os
import pathlib

import pytest

from support import document, openssl, pqtoll, refusal, shared, wifi

PASSWORD = " gehëim #1 "
ONE = ("--server", "hostapd-2.10", "--supplicant", "wpa_supplicant-2.10")
OLD = ("-provider", "legacy", "-provider", "default")


@pytest.fixture(autouse=True)
def files():
    pqtoll("pki", "--sig", "ECDSA-P256", "--intermediates", "1", "--out", "pki")
    pathlib.Path("password").write_text(f"\ufeff{PASSWORD}\r\n")


def having(password):
    return {"env": {**os.environ, "PQTOLL_KEY_PASSWORD": password}}


def export(*words, password=PASSWORD, side="server"):
    openssl("pkcs12", "-export", "-in", f"pki/{side}.pem", "-inkey", f"pki/{side}.key", "-passout", f"pass:{password}",
            "-out", f"{side}.p12", *words)
    return f"{side}.p12"


def check(path, *words, **options):
    return document("check", "--server-chain", path, *ONE, *words, **options)["certificates"]


def load(*words):
    """Reads the server's key, and holds it to its certificate."""
    return ("tls", "--dry-run", "--server-ca", "pki/server-ca.pem", *words)


@pytest.mark.parametrize("words", [(), ("-legacy",), ("-legacy", "-descert"), ("-nomac", "-certpbe", "AES-128-CBC"),
                                   ("-pbmac1_pbkdf2",), ("-keypbe", "NONE", "-certpbe", "NONE")], ids=" ".join)
def test_pkcs12_reads_like_pem(words):
    path = export(*words)
    assert check(path, "--key-password-file", "password") == check("pki/server.pem")
    pqtoll(*load("--server-chain", path), **having(PASSWORD))
    assert "--key-password-file" in refusal("check", "--server-chain", path)
    assert "password is wrong" in refusal("check", "--server-chain", path, **having("other"))


def test_an_empty_password_needs_no_option_and_base64_is_read():
    clean = check("pki/server.pem")
    for words in (), ("-legacy",):
        assert check(export(*words, password="")) == check("server.p12", **having("for another file")) == clean
    pathlib.Path("text").write_bytes(base64.encodebytes(pathlib.Path("server.p12").read_bytes()))
    assert check("text") == clean


@pytest.mark.parametrize("words", [("pkcs8", "-topk8"), ("pkcs8", "-topk8", "-outform", "DER"),
                                   ("pkcs8", "-topk8", "-v1", "PBE-MD5-DES", *OLD), ("ec", "-des3")], ids=" ".join)
def test_encrypted_keys_open(words):
    openssl(*words, "-in", "pki/server.key", "-out", "key", "-passout", f"pass:{PASSWORD}")
    command = load("--server-chain", "pki/server.pem", "--server-key", "key")
    pqtoll(*command, "--key-password-file", "password", **having("the file comes first"))
    assert "key needs its password" in refusal(*command)
    assert "password is wrong" in refusal(*command, **having("other"))


def test_a_study_gets_the_password_of_the_environment():
    pathlib.Path("s.ini").write_text(f"[a]\nkind = tls\nserver-ca = pki/server-ca.pem\nserver-chain = {export()}\n")
    pqtoll("run", "s.ini", "--dry-run", **having(PASSWORD))
    assert "needs its password" in refusal("run", "s.ini", "--dry-run")


def test_a_password_file_keeps_its_bytes():
    pathlib.Path("latin").write_bytes(b"geh\xebim\xa0\n")
    openssl("pkcs8", "-topk8", "-in", "pki/server.key", "-passout", "file:latin", "-out", "locked.key")
    words = load("--server-chain", "pki/server.pem", "--server-key", "locked.key", "--key-password-file")
    pqtoll(*words, "latin")
    assert "password is wrong" in refusal(*words, "password")


def test_damaged_and_endless_files_are_refused():
    whole = pathlib.Path(export("-iter", "32767")).read_bytes()
    pathlib.Path("cut").write_bytes(whole[:-9])
    assert "damaged PKCS#12" in refusal("check", "--server-chain", "cut", **having(PASSWORD))
    assert whole.endswith(b"\2\2\x7f\xff")
    # Four bytes of the MAC's salt make room for a longer count.
    salt = 16 if whole[-22:-20] == b"\4\x10" else 8
    longer = bytes([4, salt - 4]) + bytes(salt - 4) + b"\2\6\x7f" + b"\xff" * 5
    pathlib.Path("endless").write_bytes(whole[:-len(longer)] + longer)
    assert "limit of 5,000,000 iterations" in refusal("check", "--server-chain", "endless", **having(PASSWORD))
    assert "absent" in refusal("check", "--server-chain", "server.p12", "--key-password-file", "absent")


def test_the_daemons_log_in_with_it_and_the_password_goes_nowhere():
    own = [word for side in ("server", "client")
           for word in (f"--{side}-chain", export(side=side), f"--{side}-ca", f"pki/{side}-ca.pem")]
    [cell] = wifi(*own, "--keep", "kept", "--html", "page.html", **having(PASSWORD))
    assert cell["completed"] == 1
    written = [path for path in (*pathlib.Path("kept").rglob("*"), *pathlib.Path().glob("p*.*")) if path.is_file()]
    assert len(written) > 5 and not any(b"im #1" in path.read_bytes() for path in written)
    assert "im #1" not in str(cell) + pqtoll("exec", "env", **having(PASSWORD)).stdout


def test_a_file_made_elsewhere():
    assert check(shared("cases/check/server-password-labpass.p12"), **having("labpass"))[0]["role"] == "leaf"
