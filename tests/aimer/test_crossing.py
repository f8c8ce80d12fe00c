"""AIMer's key files and signatures, to and from Bouncy Castle, whose bcprov.jar PQTOLL_BOUNCY_CASTLE names."""
import os
import pathlib
import shutil
import subprocess

import pytest

from provider.command import MODULE, OpenSSL

JAR = os.environ.get("PQTOLL_BOUNCY_CASTLE")
SETS = [f"{bits}{pace}" for bits in (128, 192, 256) for pace in "fs"]

pytestmark = [pytest.mark.skipif(not JAR, reason="PQTOLL_BOUNCY_CASTLE does not name Bouncy Castle's jar"),
              pytest.mark.skipif(not shutil.which("javac"), reason="no Java development kit is installed")]


def prepare(folder, name):
    folder.mkdir()
    openssl = OpenSSL(folder, MODULE)
    openssl.write("message", f"signed with {name}".encode() * 20)
    openssl.run(f"genpkey -algorithm {name} -outform DER -out ours.secret")
    openssl.run("pkey -in ours.secret -pubout -outform DER -out ours.public")
    openssl.run("pkeyutl -sign -rawin -inkey ours.secret -in message -out ours.signature")
    signature = openssl.read("ours.signature")
    openssl.write("ours.damaged", signature[:-1] + bytes([signature[-1] ^ 1]))
    return openssl


@pytest.fixture(scope="module")
def crossed(tmp_path_factory):
    """One start of Java serves all the sets."""
    root = tmp_path_factory.mktemp("crossing")
    ends = {name: prepare(root / f"AIMer-{name}", f"AIMer-{name}") for name in SETS}
    program = pathlib.Path(__file__).with_name("Cross.java")
    subprocess.run(["java", "-cp", JAR, program, *(end.folder for end in ends.values())], check=True, timeout=300)
    return ends


@pytest.fixture(params=SETS)
def openssl(crossed, request):
    return crossed[request.param]


def verifies(openssl, key, signature):
    result = openssl.attempt(f"pkeyutl -verify -rawin -pubin -inkey {key} -in message -sigfile {signature}")
    assert "Signature Verifi" in result.stdout, result.stderr
    return result.returncode == 0


def test_they_verify_our_signature(openssl):
    assert openssl.read("verdicts") == b"true false"


def test_we_verify_their_signature(openssl):
    assert verifies(openssl, "theirs.public", "theirs.signature")
    assert not verifies(openssl, "ours.public", "theirs.signature")


def test_they_sign_with_our_key(openssl):
    assert verifies(openssl, "ours.public", "theirs.signature-by-our-key")


def test_we_sign_with_their_key(openssl):
    openssl.run("pkeyutl -sign -rawin -inkey theirs.secret -in message -out ours.signature-by-their-key")
    assert verifies(openssl, "theirs.public", "ours.signature-by-their-key")
