"""No file of the user's is lost to --html, --pcap or --save-device."""
import os
import pathlib
import subprocess
import time

import pytest

import captures
from radius_servers import closed_port
from support import PQTOLL, document, pqtoll, refusal, tshark

MODEL = ("wifi", "--engine", "model", "--runs", 2, "--baseline", "none", "--sig", "ECDSA-P256")
SPEED = ("speed", "--kem", "X25519", "--runs", 1, "--meter", "none")
CAPTURE = captures.pcap(captures.wired(captures.conversation(captures.flights())))
OUTPUTS = [(MODEL, "--html", b"<!DOCTYPE html>\n<title>Intranet</title>"), (MODEL, "--pcap", CAPTURE),
           (SPEED, "--save-device", b"pqtoll-device,1\nalgorithm,operation,microseconds\nX25519,keygen,9\n")]
each_output = pytest.mark.parametrize("command,option,content", OUTPUTS, ids=[output[1] for output in OUTPUTS])


def stored_runs():
    result = subprocess.run([PQTOLL, "report", "--csv"], capture_output=True, text=True)
    return len(result.stdout.splitlines()[1:])


@each_output
@pytest.mark.parametrize("more", [(), ("--continue",)])
def test_a_file_of_the_same_kind_is_refused_before_measuring(command, option, content, more):
    pathlib.Path("mine").write_bytes(content)
    assert "add --force" in refusal(*command, option, "mine", *more)
    assert pathlib.Path("mine").read_bytes() == content and stored_runs() == 0


@each_output
def test_force_keeps_the_mode_and_the_link(command, option, content):
    target = pathlib.Path("target")
    target.write_bytes(content)
    target.chmod(0o640)
    os.symlink("target", "link")
    pqtoll(*command, option, "link", "--force")
    assert os.readlink("link") == "target" and target.stat().st_mode & 0o777 == 0o640
    assert target.read_bytes() not in (content, b"")


@each_output
def test_the_database_is_never_replaced(command, option, content):
    assert "would replace the database" in refusal(*command, option, "pqtoll.db", "--force")
    pqtoll(*MODEL, "--db", "old.db")
    assert "would replace the database" in refusal(*command, option, "old.db", "--force")
    assert document("report", "old.db")["cells"][0]["attempts"] == 2


def test_only_a_page_is_made_again_without_force():
    pqtoll(*MODEL, "--html", "page", "--pcap", "capture")
    pqtoll(*SPEED, "--save-device", "device")
    os.chmod("page", 0o600)
    before = pathlib.Path("page").read_bytes()
    pqtoll("report", "--html", "page")
    assert pathlib.Path("page").read_bytes() != before and os.stat("page").st_mode & 0o777 == 0o600
    assert "add --force" in refusal(*MODEL, "--pcap", "capture")
    assert "add --force" in refusal(*SPEED, "--save-device", "device")
    assert len(tshark("capture", "eap.id", where="eapol && eap.code == 3")) == 2


def test_an_audit_replaces_no_other_page():
    pathlib.Path("hostapd.conf").write_text("ssid=a\n")
    pathlib.Path("index.html").write_bytes(OUTPUTS[0][2])
    assert "did not write" in refusal("audit", "hostapd.conf", "--html", "index.html")
    assert pathlib.Path("index.html").read_bytes() == OUTPUTS[0][2]


@each_output
def test_a_second_writer_is_refused(command, option, content):
    words = [*map(str, command), "--runs", "10000000", option, "out", "--db", "first.db"]
    with subprocess.Popen([PQTOLL, *words]) as first:
        try:
            while first.poll() is None and not (os.path.exists("out") and os.path.exists("first.db")):
                time.sleep(0.01)
            assert "another run" in refusal(*command, option, "out", "--force")
        finally:
            first.kill()


def test_a_refused_run_leaves_no_empty_file():
    assert "another run or option" in refusal(*SPEED, "--html", "same", "--save-device", "same")
    pqtoll(*MODEL, "--html", "page", "--dry-run")
    assert os.listdir() == []


def test_the_account_is_in_no_database_or_page():
    pqtoll("pki", "--sig", "ECDSA-P256", "--out", "pki")
    with closed_port() as target:
        subprocess.run([PQTOLL, "load", "--target", target, "--method", "peap", "--user", "alice",
                        "--ca", "pki/server-ca.pem", "--server-name", "radius.test", "--Identity=bob@example.org",
                        "--runs", "1", "--timeout", "50ms", "--meter", "none", "--html", "page"],
                       env={**os.environ, "PQTOLL_SECRET": "s", "PQTOLL_PASSWORD": "p"}, capture_output=True)
    for name in ("pqtoll.db", "page"):
        content = pathlib.Path(name).read_bytes()
        assert b"--user HIDDEN" in content and b"alice" not in content and b"bob@" not in content


@pytest.mark.parametrize("form", [(), ("--csv",), ("--json",)])
def test_control_characters_reach_neither_csv_nor_the_terminal(form):
    path = pathlib.Path("a\x1b[2J\u009b\x7f\r.conf")
    path.write_text('network={\nssid="\x1b]0;x\x07"\neap=MD5\nkey_mgmt=WPA-EAP\n}\n')
    printed = subprocess.run([PQTOLL, "audit", ".", *form], capture_output=True).stdout.decode()
    assert "eap-md5" in printed and (r"a\u001B[2J\u009b\u007f" if "--json" in form else "a?[2J") in printed
    assert [letter for letter in printed if letter != "\n" and not letter.isprintable()] == []
