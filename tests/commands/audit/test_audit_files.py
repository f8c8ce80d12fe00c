"""Which files audit reads: archives, links, hidden files, notes, and formats that it lacks."""
import bz2
import gzip
import json
import lzma
import os
import shutil
import subprocess
import tarfile
import time
from functools import partial

import pytest

import captures as c
import daemons
from archives import Link, tar, zipped
from audits import PASSWORD, eap_module, findings, ids, network, by_id, write
from support import PQTOLL, document, pqtoll, refusal, shared

LEAP = network("eap=LEAP")
CLIENT = f"client ap {{\nipaddr = 192.0.2.1\nsecret = {PASSWORD[:7]}\n}}\n"
MAIN = "modules {\n$INCLUDE mods-enabled/\n}\n$INCLUDE ${confdir}/sites-enabled/\n"


def unassessed(*words):
    return [os.path.basename(finding["file"]) for finding in findings(*words) if finding["id"] == "unassessed-file"]


@pytest.fixture(autouse=True)
def temporary(tmp_path_factory, monkeypatch):
    """Nothing may be left in it."""
    folder = tmp_path_factory.mktemp("temporary")
    monkeypatch.setenv("TMPDIR", str(folder))
    yield folder
    assert list(folder.iterdir()) == []


@pytest.fixture(scope="module")
def server_pem(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pki")
    pqtoll("pki", "--sig", "ECDSA-P256", "--out", folder, "--force")
    return (folder / "server.pem").read_text()


@pytest.mark.parametrize("pack", [tar, zipped, *(partial(tar, compression=how) for how in ["gz", "bz2", "xz"])])
@pytest.mark.parametrize("top", ["raddb", "etc/raddb", "/etc/raddb", "sauvegardé/etc/raddb"])
def test_an_archive_reads_like_its_folder(tmp_path, server_pem, pack, top):
    members = {"radiusd.conf": MAIN, "mods-enabled/eap": Link("../mods-available/eap"), "certs/server.pem": server_pem,
               "mods-available/eap": eap_module("certificate_file = /etc/raddb/certs/server.pem",
                                                methods=["tls", "md5"]),
               "sites-enabled/site": Link("/etc/raddb/sites-available/site"), "sites-available/site": CLIENT}
    write(tmp_path, "backup", pack({f"{top}/{name}": content for name, content in members.items()}))
    result = document("audit", "backup")
    found, folder = result["findings"], "backup/" + top.lstrip("/")
    assert by_id(found, "classical-server-key")["subject"] == f"{folder}/mods-enabled/eap:3"
    assert by_id(found, "guessable-secret")["file"] == f"{folder}/sites-enabled/site"
    assert not {"unassessed-file", "unknown-setting", "unknown-certificate"} & {finding["id"] for finding in found}
    assert "unpacked" not in str(result) + pqtoll("audit", "backup", "--cbom").stdout


@pytest.mark.parametrize("compress", [gzip.compress, bz2.compress, lzma.compress, "zstd", "lz4"])
def test_a_compressed_file_finds_its_neighbours(tmp_path, server_pem, compress):
    text = network("eap=TLS", 'ca_cert="ca.pem"').encode()
    if isinstance(compress, str) and not shutil.which(compress):
        pytest.skip(f"{compress} is not installed")
    packed = subprocess.check_output([compress], input=text) if isinstance(compress, str) else compress(text)
    write(tmp_path, "ca.pem", server_pem)
    assert by_id(findings(write(tmp_path, "wpa.conf.z", packed)), "classical-ca")["line"] == 3


def test_captures_stay_captures(tmp_path):
    capture = c.pcap(c.wired(c.conversation()))
    write(tmp_path, "a.gz", gzip.compress(capture))
    write(tmp_path, "b.tgz", tar({"b": capture}, "gz"))
    assert [file["format"] for file in document("audit", tmp_path)["files"]] == ["capture"] * 2


def test_an_archive_through_a_pipe():
    result = subprocess.run([PQTOLL, "audit", "/dev/stdin"], input=tar({"a": LEAP}, "gz"), capture_output=True)
    assert b"/dev/stdin/a:2" in result.stdout


def test_archives_nest_three_deep(tmp_path):
    three = tar({"b.zip": zipped({"c.tar": tar({"d": LEAP})})}, "gz")
    assert by_id(findings(write(tmp_path, "a", three).name), "leap")["file"] == "a/b.zip/c.tar/d"
    assert "a/z/b.zip/c.tar passes the limit of 3" in refusal("audit", write(tmp_path, "a", tar({"z": three})).name)


def test_nothing_outside_an_archive_is_read_or_written(tmp_path):
    outside = write(tmp_path, "outside/leap", "eap {\nleap {\n}\n}\n")
    up = "../" * 20 + str(outside)[1:]
    path = write(tmp_path, "a", tar({
        "abs": Link(outside), "up": Link(up), "dot": Link("."), "folder": Link(outside.parent),
        "steps": Link("dot/" * 20 + up), "conf": f"{CLIENT}$INCLUDE {outside}\n$INCLUDE {up}\n"}))
    assert "leap" not in ids(path) and unassessed(path) == ["abs", "folder", "steps", "up"]
    assert "leads outside" in refusal("audit", write(tmp_path, "a", tar({up + "2": LEAP})))
    assert "cannot unpack" in refusal("audit", write(tmp_path, "a", tar({"x": Link(outside.parent), "x/new": LEAP})))
    assert os.listdir(outside.parent) == ["leap"]


def header_of_a_large_file():
    info = tarfile.TarInfo("large")
    info.size = 257 << 20
    return gzip.compress(info.tobuf() + bytes(4096))


def changed(data, old, new):
    assert old in data
    return data.replace(old, new)


def encrypted_zip():
    """Bit 0 of the flags, in the entry's header and in the directory."""
    data = bytearray(zipped({"a": LEAP}))
    data[6] |= 1
    data[data.index(b"PK\1\2") + 8] |= 1
    return bytes(data)


@pytest.mark.parametrize("make, cause", [
    (header_of_a_large_file, "256 MiB"), (lambda: gzip.compress(bytes(range(1, 256)) * 66000, 1), "16 MiB"),
    (lambda: tar({f"{i}/" + "a/" * 500 + "a": "" for i in range(100)}, "gz"), "50,000"), (encrypted_zip, "encrypted"),
    (lambda: tar({"a": LEAP, "b": os.urandom(9999)}, "gz")[:-999], "damaged"),
    (lambda: tar({"a": LEAP, "b": os.urandom(9999)}, "xz")[:-20], "damaged"),
    (lambda: tar({"a": LEAP, "b": bytes(9999)})[:3000], "damaged"), (lambda: zipped({"a": LEAP})[:40], "damaged"),
    (lambda: changed(gzip.compress(tar({"a": LEAP}), 0), b"LEAP", b"PEAP"), "damaged"),
    (lambda: changed(gzip.compress(LEAP.encode(), 0), b"LEAP", b"PEAP"), "damaged"),
    (lambda: changed(tar({"first": LEAP}), b"first", b"other"), "damaged"), (bytes, "damaged")], ids=range(12))
def test_a_bad_archive_is_refused(tmp_path, make, cause):
    write(tmp_path, "folder/bad.tar", make())
    assert cause in refusal("audit", "folder")


def test_nothing_is_left_when_audit_is_killed(tmp_path, temporary):
    os.mkfifo(tmp_path / "pipe")
    with subprocess.Popen([PQTOLL, "audit", write(tmp_path, "a", tar({"a": LEAP})), "pipe"]) as audit:
        with open("pipe", "w"):
            [folder] = temporary.iterdir()
            assert folder.stat().st_mode & 0o77 == 0
            audit.kill()
    for _ in range(6000):
        if folder.exists():
            time.sleep(0.01)
    assert not folder.exists()


def test_hidden_files_and_linked_folders_are_read_once(tmp_path):
    for name in ["site/.wpa.conf", "site/.config/wpa", "site/real/wpa", "elsewhere/wpa", "site/.git/wpa"]:
        write(tmp_path, name, LEAP)
    for name, target in {"site/away": "../elsewhere", "elsewhere/back": "../site", "site/alias": "real"}.items():
        (tmp_path / name).symlink_to(target)
    assert sorted(finding["file"] for finding in findings("site") if finding["effort"] != "infeasible") == [
        "site/.config/wpa", "site/.wpa.conf", "site/away/wpa", "site/real/wpa"]
    (tmp_path / "site/gone").symlink_to("../absent")
    (tmp_path / "site/up").symlink_to("..")
    assert unassessed("site") == ["gone", "up"]


STRANGERS = {
    "campus.config": f"[service_campus]\nType = wifi\nEAP = peap\nPassphrase = {PASSWORD}\n",
    "store.xml": "<?xml version='1.0'?>\n<WifiConfigStoreData><NetworkList/></WifiConfigStoreData>\n",
    "export.rsc": f"# RouterOS\n/radius\nadd address=192.0.2.1 secret={PASSWORD} service=wireless\n",
    "junos.txt": f"set access radius-server 192.0.2.1 secret {PASSWORD}\n",
    "aruba.cfg": f"wlan auth-server main\n ip 192.0.2.1\n key {PASSWORD}\n",
    "putty.log": "switch> show configuration\nset protocols dot1x authenticator interface all\n",
    "ipsec.conf": "conn road\n  rightauth=eap-radius\n",
    "join.sh": "#!/bin/sh\nnmcli con add type wifi \\\n  802-1x.eap peap\n",
    "wpa.conf.j2": network("eap=PEAP", 'ca_cert="{{ ca }}"'),
    "clients.erb": "<% @aps.each do |ap| %>\n" + CLIENT + "<% end %>\n",
    "play.yml": "- copy:\n    content: |\n      network={\n        eap=LEAP\n      }\n",
    "intune.json": '{"@odata.type": "#microsoft.graph.windowsWifiEnterpriseEAPConfiguration"}',
    "unifi.json": '{"security": "wpaeap", "radius_profile": "a"}',
    "minified.json": '{"a": "' + "b" * 9999 + '", "radiusServers": []}',
    "eduroam": "Interface=wlan0\nConnection=wireless\nESSID=eduroam\nWPAConfigSection=(\n  'eap=PEAP'\n)\n",
    "config.xml": "<?xml version='1.0'?>\n<pfsense><freeradiusclients><config/></freeradiusclients></pfsense>\n",
    "map.json": json.dumps({"data": {"clients.conf": CLIENT}}),
    "vars.yml": "freeradius_clients:\n  - name: ap\n",
    "tls.conf": "tls-config common {\n  cipher_list = HIGH\n}\n",
    "pam_radius_auth.conf": f"192.0.2.1 {PASSWORD} 3\n",
    "radiusclient.conf": "authserver 192.0.2.1\n",
    "radius": "config radius\n  option auth_port '1812'\n",
    "damaged.mobileconfig": b"<plist>\0",
    "raddb.tar.gpg": b"\x8c\x0d\0",
}


@pytest.mark.parametrize("name", STRANGERS)
def test_a_format_that_is_not_read_is_named(tmp_path, name):
    write(tmp_path, name, STRANGERS[name])
    assert unassessed(tmp_path) == [name]
    text = pqtoll("audit", tmp_path).stdout
    assert "1 not assessed" in text and "none" not in text


def test_notes_scripts_and_code_are_no_configurations(tmp_path, server_pem):
    write(tmp_path, "server.pem", server_pem)
    clean = findings(tmp_path)
    quote = "Put this into the list of clients, then restart:\n\n" + CLIENT + "That's all {\n"
    for name, text in {"NOTES.md": quote, "README": quote, "adding.txt": "Access points\n====\n\n" + quote,
                       "plan": "2027/1\n\nthe new access point is in\nthe hall, and has this:\n" + CLIENT,
                       "ideas.dat": "- we move to EAP-TLS in May\n",
                       "setup": f"#!/bin/sh\ncat > a <<EOF\n{LEAP}EOF\n", "make.py": f'TEXT = """\n{LEAP}"""\n',
                       "Dockerfile": f"RUN cat <<EOF\n{CLIENT}EOF\n", "radiusd.log": CLIENT,
                       "guide.docx": zipped({"a": LEAP}),
                       "changelog.gz": gzip.compress(quote.encode()), "hosts": "# 802.1X\n192.0.2.1 radius\n"}.items():
        write(tmp_path, name, text)
    assert findings(tmp_path) == clean
    for name in "clients.txt", "example.org", "example.edu.pl":
        path = write(tmp_path, name, "# Put this into the list of clients\n" + CLIENT)
        assert by_id(findings(tmp_path), "guessable-secret")["file"] == str(path)
        path.unlink()


@pytest.mark.parametrize("name", ["eap", "mods-available/eap", "conf/eap.conf"])
def test_a_folder_laid_over_a_stock_one(tmp_path, name):
    write(tmp_path, "radiusd.conf", MAIN)
    write(tmp_path, name, eap_module(methods=["ttls", "md5"]))
    result = document("audit", tmp_path)
    assert {"eap-md5", "no-pq-key-exchange"} <= {finding["id"] for finding in result["findings"]}
    assert "laid over a stock folder" in str(result["assumptions"])


def test_a_whole_folder_names_what_nothing_includes(tmp_path):
    for name, text in {"radiusd.conf": MAIN, "mods-enabled/eap": eap_module(), "sites-enabled/a": "server a {\n}\n",
                       "more.conf": CLIENT, "more.conf.bak": CLIENT, "sites-available/other": CLIENT}.items():
        write(tmp_path, name, text)
    assert unassessed(tmp_path) == ["more.conf"] and "guessable-secret" not in ids(tmp_path)


def test_the_stock_folder_raises_no_false_alarm(tmp_path):
    daemons.certificates()
    folder = daemons.stock_freeradius()
    assert unassessed(folder) == [] and not [finding for finding in findings(folder) if "-available" in finding["file"]]
    shutil.rmtree(folder / "mods-enabled")
    assert unassessed(folder) == [] and "mods-available/eap" in by_id(findings(folder), "eap-md5")["file"]


def test_its_own_results_are_not_configuration(tmp_path):
    write(tmp_path, "a", network("eap=PEAP"))
    for form in "json", "csv":
        write(tmp_path, f"out.{form}", pqtoll("audit", "a", f"--{form}").stdout)
    write(tmp_path, "out.txt", pqtoll("audit", "a").stdout)
    assert unassessed(tmp_path) == []


def test_shared_cases():
    assert {"eap-md5", "no-pq-key-exchange"} <= ids(shared("cases/audit/docker-overlay"))
    assert "NOTES" not in json.dumps(findings(shared("cases/audit/prose-beside-configuration")))
