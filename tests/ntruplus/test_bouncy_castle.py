"""NTRU+'s key files and ciphertexts, to and from Bouncy Castle, whose bcprov.jar PQTOLL_BOUNCY_CASTLE names."""
import os
import pathlib
import shutil
import subprocess

import pytest

from provider.command import MODULE, OpenSSL

JAR = os.environ.get("PQTOLL_BOUNCY_CASTLE")
SETS = ["NTRU+768", "NTRU+864", "NTRU+1152"]
OWNERS = ["ours", "theirs"]

pytestmark = [pytest.mark.skipif(not (JAR and shutil.which("javac")),
                                 reason="needs a Java development kit, and the jar in PQTOLL_BOUNCY_CASTLE"),
              pytest.mark.parametrize("owner", OWNERS), pytest.mark.parametrize("name", SETS)]


@pytest.fixture(scope="module")
def ends(tmp_path_factory):
    root = tmp_path_factory.mktemp("ntruplus")
    java = ["java", "-cp", JAR, pathlib.Path(__file__).with_name("Cross.java"), *(root / name for name in SETS)]
    for name in SETS:
        (root / name).mkdir()
    subprocess.run(java, check=True, timeout=120)
    commands = {name: OpenSSL(root / name, MODULE) for name in SETS}
    for name, openssl in commands.items():
        openssl.run(f"genpkey -algorithm {name} -outform DER -out ours.secret -outpubkey ours.public")
        for owner in OWNERS:
            openssl.run(f"pkeyutl -encap -pubin -inkey {owner}.public -out {owner}.our-ciphertext "
                        f"-secret {owner}.we-sent")
    subprocess.run(java, check=True, timeout=120)
    return commands


def test_they_open_our_ciphertext(ends, name, owner):
    sent = ends[name].read(f"{owner}.we-sent")
    assert len(sent) == 32 and ends[name].read(f"{owner}.they-received") == sent


def test_we_open_their_ciphertext(ends, name, owner):
    ends[name].run(f"pkeyutl -decap -inkey {owner}.secret -in {owner}.their-ciphertext -secret we-received")
    assert ends[name].read("we-received") == ends[name].read(f"{owner}.they-sent")


def test_the_public_key_follows_from_the_secret_key(ends, name, owner):
    ends[name].run(f"pkey -in {owner}.secret -pubout -outform DER -out derived")
    assert ends[name].read("derived") == ends[name].read(f"{owner}.public")
