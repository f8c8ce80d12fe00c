"""audit of sshd_config and ssh_config, held to OpenSSH 9.2, 10.0 and 10.6. No test opens a socket."""
import collections
import csv
import json
import random
import re
import shlex
import subprocess

import pytest

from audits import by_id, findings, ids, write
from daemons import MULTIARCH
from support import PQTOLL, ROOT, document, pqtoll, refusal

CLASSICAL, FALLBACK = "ssh-classical-key-exchange", "ssh-classical-fallback"
HOST_KEY, USER_KEY = "ssh-classical-server-key", "ssh-classical-client-key"
STOPS, UNKNOWN = "cannot-authenticate", "unknown-setting"
SNTRUP, MLKEM, MLDSA = "sntrup761x25519-sha512@openssh.com", "mlkem768x25519-sha256", "ssh-mldsa44-ed25519"
NO_KEYS = "PubkeyAuthentication no\n"


class OpenSSH:
    def __init__(self, folder):
        self.root = ROOT / ".deps" / folder
        if not (self.root / "usr/sbin/sshd").exists():
            pytest.skip(f"{self.root} has no sshd: run scripts/{'ssh_tools' if folder == 'ssh' else 'releases'}.sh")
        own = self.root / "usr/lib" / MULTIARCH
        libraries = f"{own}:{self.root}/lib/{MULTIARCH}"
        loader = next(own.glob("ld-linux*"), None)
        self.launch = [loader, "--library-path", libraries] if loader else ["env", f"LD_LIBRARY_PATH={libraries}"]
        self.name = "openssh-" + re.search(r"_(\d+\.\d+)", self.run("ssh", "-V").stderr)[1]

    def run(self, program, *words):
        return subprocess.run([*self.launch, self.root / "usr/bin" / program, *words], capture_output=True, text=True,
                              stdin=subprocess.DEVNULL)

    def make_key(self, path, kind):
        assert self.run("ssh-keygen", "-q", "-t", kind, "-N", "", "-f", path).returncode == 0
        return path

    def sshd(self, path):
        """As root it would need a user and a folder of its own. From 9.8 it is several programs."""
        words = ["unshare", "-U", "--map-user=1000", "--map-group=1000", *self.launch, self.root / "usr/sbin/sshd"]
        for part in self.root.glob("usr/lib*/openssh/sshd-*"):
            script = write(path.parent.parent, part.name, f'#!/bin/sh\nexec {join([*self.launch, part])} "$@"\n')
            script.chmod(0o755)
            words += ["-o", f"Sshd{part.name[5:]}Path={script}"] if part.name[5:] in ("session", "auth") else []
        return [*words, "-e", "-f", path]

    def settings(self, path, peer="other"):
        """Those for a user of sshd or a host of ssh; None where the program does not start."""
        if path.name == "sshd_config":
            done = subprocess.run([*self.sshd(path), "-T", "-C", f"user={peer},host=a,addr=127.0.0.1"],
                                  capture_output=True, text=True)
        else:
            done = self.run("ssh", "-G", "-F", path, peer)
        return None if done.returncode else dict(line.lower().partition(" ")[::2] for line in done.stdout.splitlines())

    def handshake(self, server, client, *words):
        """The key exchange and the host key's algorithm, through a pipe; None where they do not get that far."""
        said = self.run("ssh", "-v", "-F", client, "-oBatchMode=yes", "-oStrictHostKeyChecking=no",
                        "-oUserKnownHostsFile=/dev/null", "-oGlobalKnownHostsFile=/dev/null", "-oIdentityFile=none",
                        "-oIdentityAgent=none", f"-oProxyCommand={join(self.sshd(server))} -i", *words, "a").stderr
        return tuple(re.findall(r"kex: (?:host key )?algorithm: (\S+)", said)) if "NEWKEYS received" in said else None


def join(words):
    return shlex.join(map(str, words))


@pytest.fixture(params=["ssh", pytest.param("releases/trixie", marks=pytest.mark.slow),
                        pytest.param("releases/sid", marks=pytest.mark.slow)])
def openssh(request):
    return OpenSSH(request.param)


@pytest.fixture
def etc(tmp_path):
    (tmp_path / "ssh").mkdir()
    return tmp_path / "ssh"


def exchange_ids(path, *words):
    return ids(path, *words) - {HOST_KEY, USER_KEY}


@pytest.mark.parametrize("release, server, client", [
    ("8.8", CLASSICAL, CLASSICAL), ("8.9", FALLBACK, CLASSICAL), ("9.0", FALLBACK, FALLBACK),
    ("10.0p2", FALLBACK, FALLBACK), ("8.0", UNKNOWN, UNKNOWN)])
def test_the_defaults_follow_the_release(etc, release, server, client):
    for name, expected in (("sshd_config", server), ("ssh_config", client)):
        assert exchange_ids(write(etc, name, "# Nothing.\n"), "--server", f"openssh-{release}") == {expected}


def test_an_unknown_release_gets_no_good_verdict_and_no_line_that_could_stop_it(etc):
    found = findings(write(etc, "sshd_config", "Port 22\n"))
    assert "8.2 to 8.8;" in by_id(found, CLASSICAL)["message"] and "8.9 to 10.6;" in by_id(found, FALLBACK)["message"]
    assert all(line.startswith("#") for finding in found for line in finding["change"].splitlines())
    path = write(etc, "sshd_config", f"KexAlgorithms {MLKEM}\n")
    assert "does not start" in by_id(findings(path), UNKNOWN)["message"]
    assert exchange_ids(path, "--server", "openssh-9.9,openssh-10.6") == set()
    assert "OpenSSH 9.2." in by_id(findings(path, "--server", "openssh-9.2,openssh-10.0"), STOPS)["message"]
    change = by_id(findings(write(etc, "sshd_config", ""), "--server", "openssh-8.9,openssh-10.6"), FALLBACK)["change"]
    assert change.endswith(f"\nKexAlgorithms {SNTRUP}")


def test_a_copy_includes_its_own_files_and_the_first_value_wins(etc):
    path = write(etc, "sshd_config", f"Include /etc/ssh/sshd_config.d/*.conf\nKexAlgorithms {MLKEM}\n")
    assert exchange_ids(path, "--server", "openssh-10.0") == {UNKNOWN}
    write(etc, "sshd_config.d/20.conf", f"KexAlgorithms {SNTRUP}\n")
    first = write(etc, "sshd_config.d/10.conf", "\r\n\tkexalgorithms = \"curve25519-sha256\"\t# old\r\n")
    for given in (path, etc):
        found = [one for one in findings(given, "--server", "openssh-10.0") if one["id"] not in (HOST_KEY, USER_KEY)]
        assert [(one["id"], one["file"], one["line"]) for one in found] == [(CLASSICAL, str(first), 2)]
    assert ids(first, "--server", "openssh-10.0") == {CLASSICAL, UNKNOWN}


def test_each_block_of_a_users_file_is_judged(tmp_path):
    write(tmp_path, ".ssh/work", "Host old\n  KexAlgorithms ^ecdh-sha2-nistp256\n")
    path = write(tmp_path, ".ssh/config", 'Include ~/.ssh/work\nMatch exec "login hunter2"\n KexAlgorithms -sntrup*\n'
                 f"Host *\n KexAlgorithms {MLKEM}\nHost late\n KexAlgorithms curve25519-sha256\n")
    found = findings(path, "--server", "openssh-10.0")
    assert by_id(found, CLASSICAL)["subject"].endswith("work:2 (Host old)")
    assert by_id(found, FALLBACK)["subject"].endswith("config:3 (Match exec)") and "hunter2" not in str(found)
    assert UNKNOWN in ids(write(tmp_path, ".ssh/config", "Include hosts/%h\n"))
    assert "includes itself" in by_id(findings(write(tmp_path, ".ssh/config", "Include config\n")), UNKNOWN)["message"]


def test_what_else_keeps_a_verdict_from_being_good(etc):
    def judge(text):
        text = f"KexAlgorithms {MLKEM}\n{text}\nHostKeyAlgorithms {MLDSA}\nPubkeyAcceptedAlgorithms {MLDSA}\n"
        return ids(write(etc, "sshd_config", text), "--server", "openssh-10.6")

    assert judge("") == {UNKNOWN}
    write(etc, "ssh_host_ed25519_key.pub", "ssh-ed25519 AAAA\n")
    assert judge("") == {STOPS}
    write(etc, "ssh_host_mldsa44_ed25519_key.pub", f"{MLDSA} AAAA\n")
    assert judge("") == set()
    assert judge("GSSAPIKeyExchange yes") == {CLASSICAL}
    assert judge("PubkeyAcceptedAlgorithms ssh-mldsa*") == {UNKNOWN}
    write(etc, "more", "Match User git\nPubkeyAcceptedAlgorithms +ssh-rsa\n")
    assert judge("Include more") == {USER_KEY}
    assert judge("Include more\n" + NO_KEYS) == set()


def test_the_limit_of_names(etc):
    path = write(etc, "sshd_config", "HostKeyAlgorithms " + "a," * 20000)
    assert "limit of 20,000 names" in refusal("audit", path)


@pytest.mark.parametrize("text, expected", [
    ("Include /etc/ssh/sshd_config.d/*.conf\nLogLevel VERBOSE\nPermitRootLogin no\n", "sshd_config"),
    ("# a\nHost a b c d\n  HostName 192.0.2.1\n", "ssh_config"),
    (f"Host *\n  KexAlgorithms {MLKEM}\n", "ssh_config"),
    ("Include a.conf\nLogLevel 3\nclient a {\n host b\n type tls\n}\n", "radsecproxy"),
    ("hostname sw1\nradius server a\n key b\n", "cisco"),
    ("Include ports.conf\nLogLevel warn\nUser www-data\n", None),
    ("host a {\n hostname b;\n}\n", None),
    ("Set this in the file:\nPermitRootLogin no\n", None)])
def test_a_file_of_another_name_is_told_by_its_content(etc, text, expected):
    write(etc, "ssh_config", "")
    path = write(etc, "backup", text)
    assert {file["file"]: file["format"] for file in document("audit", etc)["files"]}[str(path)] == expected


def test_a_file_that_may_be_either_is_not_guessed(etc):
    found = findings(write(etc, "hardening.conf", "Ciphers aes256-ctr\nKexAlgorithms curve25519-sha256\n"))
    assert "Name the file sshd_config" in by_id(found, "unassessed-file")["message"]


def test_the_packages_folder_with_its_keys(openssh, etc):
    for path in (*openssh.root.glob("etc/ssh/[ms]*"), openssh.root / "usr/share/openssh/sshd_config"):
        if path.is_dir():
            (etc / path.name).mkdir()
        else:
            write(etc, path.name, path.read_bytes())
    keys = [openssh.make_key(etc / f"ssh_host_{kind}_key", kind) for kind in ("ed25519", "ecdsa")]
    secrets = [line for key in keys for line in key.read_text().splitlines()[1:-1] if len(line) > 20]
    for words in ([], ["--json"], ["--cbom"]):
        said = pqtoll("audit", etc, "--server", openssh.name, *words)
        assert not [secret for secret in secrets if secret in said.stdout + said.stderr]
    keys[0].chmod(0)
    as_user = ["unshare", "-U", PQTOLL, "audit", etc, "--server", openssh.name, "--json"]
    result = json.loads(subprocess.run(as_user, capture_output=True, check=True).stdout)
    assert collections.Counter(one["id"] for one in result["findings"]) == {FALLBACK: 2, HOST_KEY: 2, USER_KEY: 2}


@pytest.mark.parametrize("name", ["sshd_config", "ssh_config"])
def test_what_stops_the_program(openssh, etc, name):
    start = f"HostKey {openssh.make_key(etc / 'key', 'ed25519')}\n" if name == "sshd_config" else ""
    stopped = 0
    for text in (f"KexAlgorithms {MLKEM}", "KexAlgorithms +mlkem768nistp256-sha256", "KexAlgorithms curve*",
                 "KexAlgorithms -nothing", "KexAlgorithms Curve25519-sha256", "KexAlgorithms +", "KexAlgorithms",
                 f"KexAlgorithms {SNTRUP}, curve25519-sha256", f"KexAlgoritms {SNTRUP}", f'KexAlgorithms "{SNTRUP}',
                 f"KexAlgorithms {SNTRUP},,nothing", f"KexAlgorithms {SNTRUP}\nKexAlgorithms nothing",
                 f"Match User a\nKexAlgorithms {SNTRUP}", f"Match all\nKexAlgorithms {SNTRUP}", "Host a",
                 "Match\u00a0all", "\x1b[31mMatch all",
                 "HostKeyAlgorithms +ssh-dss", f"HostKeyAlgorithms ^{MLDSA}", "HostKeyAlgorithms ssh-*,!ssh-rsa",
                 "HostKeyAlgorithms ssh-ed25519,rsa", "PubkeyAcceptedKeyTypes nothing*", "PubkeyAcceptedKeyTypes -*"):
        path = write(etc, name, f"{start}{text}\n")
        stops = openssh.settings(path) is None
        assert (STOPS in ids(path, "--server", openssh.name)) == stops, text
        stopped += stops
    assert 8 <= stopped <= 19


def generate(draw, keyword, names, condition, etc):
    """Returns the lines of a file, with includes and with a block for some of the peers p0 to p3."""
    peers = ["p0", "p1", "p2", "p3"]

    def setting():
        form = draw.choice(["", "+", "-", "^"])
        words = draw.sample(names, draw.randint(1, 4))
        if (form == "-" or keyword != "KexAlgorithms") and draw.random() < 0.6:
            words += [draw.choice(["", "!"] if form == "-" else [""]) + draw.choice(names)[:draw.randint(3, 9)] + "*"]
        return draw.choice([str, str.lower, str.upper])(keyword) + draw.choice([" ", "=", " = ", "\t"]) + form + \
            draw.choice(["{}", "{} # a"]).format(",".join(words))

    def lines(depth):
        result = []
        for number in range(draw.randint(0, 2) if depth == 0 else 0):
            write(etc, f"parts{number}/a.conf", "\n".join(lines(1)) + "\n")
            write(etc, f"parts{number}/b.conf", "\n".join(lines(1)) + "\n")
            result += [f"Include {etc}/parts{number}/*.conf"]
        result.insert(draw.randint(0, len(result)), setting() if draw.random() < 0.25 else "# " + setting())
        while condition and draw.random() < 0.5:
            everyone = ["Match all"] + (["Host *", "Match final all"] if condition == "Host" else [])
            result += [f"{condition} {peers.pop()}" if peers and draw.random() < 0.75 else draw.choice(everyone)]
            result += [setting() for _ in range(draw.randint(0, 2))]
        return result

    return lines(0)


@pytest.mark.parametrize("name", ["sshd_config", "ssh_config"])
@pytest.mark.parametrize("keyword", ["KexAlgorithms", "HostKeyAlgorithms", "PubkeyAcceptedAlgorithms"])
def test_generated_files_give_the_programs_lists(openssh, etc, name, keyword):
    is_server, is_exchange = name == "sshd_config", keyword == "KexAlgorithms"
    names = openssh.run("ssh", "-Q", "kex" if is_exchange else "key-sig").stdout.split()
    start = ["HostKeyAlgorithms ssh-ed25519" if keyword.startswith("Pubkey") else NO_KEYS.strip()]
    start += [f"HostKey {openssh.make_key(etc / kind, kind)}" for kind in ("ed25519", "rsa") if is_server]
    condition = "Host" if not is_server else "Match User" if keyword.startswith("Pubkey") else None
    compared = set()
    for seed in range(12):
        path = write(etc, name, "\n".join(start + generate(random.Random(seed), keyword, names, condition, etc)) + "\n")
        expected = set()
        for peer in ("p0", "p1", "p2", "p3", "other") if condition else ("other",):
            words = set(openssh.settings(path, peer)[keyword.lower()].split(",")) - {""}
            if is_server and keyword == "HostKeyAlgorithms":
                words &= {"ssh-ed25519", "ssh-rsa", "rsa-sha2-256", "rsa-sha2-512"}
            expected |= {frozenset(words)} if words else set()
        by_line = collections.defaultdict(set)
        for part in json.loads(pqtoll("audit", path, "--server", openssh.name, "--cbom").stdout)["components"]:
            if (part["cryptoProperties"]["algorithmProperties"]["primitive"] != "signature") == is_exchange:
                for place in part["evidence"]["occurrences"]:
                    by_line[place["location"], place.get("line")].add(part["name"])
        by_line.pop((str(path), 1), None)
        assert set(map(frozenset, by_line.values())) == expected, (seed, path.read_text())
        compared |= expected
    assert len(compared) >= 2


def apply(path, finding):
    """Does what the change's comment says, and returns whether it had a line."""
    new = [line for line in finding["change"].splitlines() if not line.startswith("#")]
    lines = path.read_text().splitlines()
    if finding["line"]:
        lines[finding["line"] - 1:finding["line"]] = new or [lines[finding["line"] - 1]]
    else:
        lines = new + lines if path.name == "sshd_config" else lines + ["Host *"] + new
    path.write_text("\n".join(lines) + "\n")
    assert finding["locks_out"] and finding["undo"]
    return bool(new)


@pytest.mark.parametrize("name", ["sshd_config", "ssh_config"])
@pytest.mark.parametrize("exchanges", ["", "KexAlgorithms curve25519-sha256\n"])
def test_each_change_starts_and_closes_its_finding(openssh, etc, name, exchanges):
    has_mldsa = MLDSA in openssh.run("ssh", "-Q", "key").stdout.split()
    keys = f"HostKey {openssh.make_key(etc / 'key', 'ed25519')}\n"
    server, client = write(etc, "sshd_config", keys), write(etc, "ssh_config", "")
    path = write(etc, name, (etc / name).read_text() + exchanges + "Match User git\n  PasswordAuthentication no\n")
    old_peer = "-oKexAlgorithms=curve25519-sha256"

    def change(risk):
        finding = by_id(findings(path, "--server", openssh.name), risk)
        is_made = apply(path, finding)
        assert openssh.settings(path) and (risk not in ids(path, "--server", openssh.name)) == is_made
        assert openssh.handshake(server, client)
        return is_made

    if exchanges:
        assert openssh.handshake(server, client)[0] == "curve25519-sha256"
        assert change(CLASSICAL) and openssh.handshake(server, client, old_peer)
        assert openssh.handshake(server, client)[0].startswith(("sntrup", "mlkem"))
    assert change(FALLBACK)
    assert path == client or not openssh.handshake(server, client, old_peer)
    assert "curve" not in openssh.settings(path)["kexalgorithms"]
    assert path == client or not change(HOST_KEY)
    if has_mldsa:
        key = openssh.make_key(etc / "new", "mldsa44-ed25519")
        server.write_text(f"HostKey {key}\n{server.read_text()}")
    assert change(HOST_KEY) == change(USER_KEY) == has_mldsa
    if has_mldsa:
        assert openssh.handshake(server, client)[1] == MLDSA == openssh.settings(path)["pubkeyacceptedalgorithms"]
        assert ids(path, "--server", openssh.name) == set()


@pytest.mark.parametrize("name", ["sshd_config", "ssh_config"])
def test_turning_gssapi_key_exchange_off(etc, name):
    openssh = OpenSSH("ssh")
    start = f"HostKey {openssh.make_key(etc / 'key', 'ed25519')}\n" if name == "sshd_config" else ""
    path = write(etc, name, f"{start}KexAlgorithms {SNTRUP}\nGSSAPIKeyExchange yes\n")
    assert openssh.settings(path)["gssapikeyexchange"] == "yes"
    assert apply(path, by_id(findings(path, "--server", openssh.name), CLASSICAL))
    assert openssh.settings(path)["gssapikeyexchange"] == "no" and not exchange_ids(path, "--server", openssh.name)


def test_no_row_with_a_line_is_left_untried():
    rows = csv.DictReader((ROOT / "data/changes/ssh.csv").read_text().splitlines())
    assert {row["id"] for row in rows if any(line[0] != "#" for line in row["lines"].split("|"))} == {
        "no-gssapi", *(risk.removeprefix("ssh-") for risk in (CLASSICAL, FALLBACK, HOST_KEY, USER_KEY))}


POLICY = "etc/crypto-policies/back-ends/openssh.config"


@pytest.mark.parametrize("name, start", [("sshd_config", ""), ("ssh_config", "Match final all\n")])
def test_a_copied_policy_is_read_and_is_overridden_and_not_edited(tmp_path, name, start):
    openssh = OpenSSH("ssh")
    policy = write(tmp_path, POLICY, "KexAlgorithms curve25519-sha256\n")
    start += f"HostKey {openssh.make_key(tmp_path / 'key', 'ed25519')}\n" if name == "sshd_config" else ""
    path = write(tmp_path, f"etc/ssh/{name}", f"{start}Include /{POLICY}\n")
    assert exchange_ids(path, "--server", openssh.name) == {CLASSICAL}
    write(tmp_path, f"etc/ssh/{name}", f"{start}Include /{POLICY[:-3]}*\n")
    assert exchange_ids(path, "--server", openssh.name) == {CLASSICAL}
    write(tmp_path, f"etc/ssh/{name}", f"{start}Include {policy}\n")
    finding = by_id(findings(path, "--server", openssh.name), CLASSICAL)
    assert finding["file"] == str(path) and f"{policy}:1 sets it" in finding["message"]
    assert openssh.settings(path)["kexalgorithms"] == "curve25519-sha256"
    assert apply(path, finding) and openssh.settings(path)["kexalgorithms"].startswith("sntrup")
    assert exchange_ids(path, "--server", openssh.name) == {FALLBACK}


def test_this_machines_files_do_not_vouch_for_a_copy(etc):
    outside = write(etc.parent, "ssh-policy", f"KexAlgorithms {MLKEM}\n")
    (etc / "link").symlink_to(outside)
    for included in (outside, "link", f"{etc.parent}/*.conf"):
        path = write(etc, "sshd_config", f"Include {included}\nKexAlgorithms {MLKEM}\n")
        assert exchange_ids(path, "--server", "openssh-10.0") == {UNKNOWN}
    write(etc.parent, "key.pub", f"{MLDSA} AAAA\n")
    path = write(etc, "sshd_config", f"HostKey {etc.parent}/key\n")
    assert "ssh-keygen" in by_id(findings(path, "--server", "openssh-10.6"), HOST_KEY)["change"]


def test_windows_gets_no_line_that_its_build_lacks(etc):
    write(etc, "more", "")
    path = write(etc, "sshd_config", "Include __PROGRAMDATA__/ssh/more\r\n")
    found = findings(path, "--server", "openssh-9.5")
    assert exchange_ids(path, "--server", "openssh-9.5") == {CLASSICAL, UNKNOWN}
    assert "Not assessed" not in str(found)
    assert all(line.startswith("#") for line in by_id(found, CLASSICAL)["change"].splitlines())


def test_a_template_gets_no_verdict(etc):
    text = f"{{% if new %}}\nKexAlgorithms {MLKEM}\n{{% endif %}}\n"
    write(etc, "sshd_config.j2", text)
    assert ids(etc) == {"unassessed-file"}
    write(etc, "sshd_config.d/a.conf", text)
    path = write(etc, "sshd_config", "Include sshd_config.d/*.conf\n")
    assert exchange_ids(path, "--server", "openssh-10.0") == {UNKNOWN}


@pytest.mark.parametrize("name, text", [("ssh/sshd_config", "UsePAM yes"), ("ssh/ssh_config", "Host a\nHostName b"),
                                        (".ssh/config", "Host a\nHostName b")])
def test_an_included_file_is_not_also_judged_alone(tmp_path, name, text):
    folder = write(tmp_path, name, f"Include a\nHost *\nKexAlgorithms {MLKEM}\n" if "Host" in text
                   else f"Include a\nKexAlgorithms {MLKEM}\n").parent
    write(folder, "a", text + "\n")
    assert exchange_ids(folder, "--server", "openssh-10.0") == set()


def test_the_losses_are_in_the_words_of_ssh(etc):
    write(etc, "sshd_config", "Port 22\n")
    write(etc, "ssh_config", "KexAlgorithms nothing\n")
    said = " ".join(pqtoll("audit", etc).stdout.split())
    assert "loses server identity" in said and "loses user identity" in said
    assert "cannot-authenticate: no quantum computer is needed; needs" in said


def test_gssapi_names_depend_on_the_build(etc):
    openssh = OpenSSH("ssh")
    families = "gex-sha1 group1-sha1 group14-sha1 group14-sha256 group16-sha512 nistp256-sha256 curve25519-sha256"
    path = write(etc, "ssh_config", f"KexAlgorithms {SNTRUP}{''.join(f',gss-{one}-' for one in families.split())}\n")
    assert openssh.settings(path)["kexalgorithms"] == SNTRUP
    assert exchange_ids(path, "--server", openssh.name) == {UNKNOWN}
    write(etc, "ssh_config", f"KexAlgorithms {SNTRUP},gss-nothing-\n")
    assert not openssh.settings(path) and exchange_ids(path, "--server", openssh.name) == {STOPS}
