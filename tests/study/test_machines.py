"""The recipes of docs/machines.md as they are written, with GNU parallel and an sshd in each of two namespaces."""
import contextlib
import os
import pathlib
import re
import shutil
import sqlite3
import subprocess
import time

import pytest

from radius_servers import Server
from support import BUILD, ROOT, document, finding_ids, forget_disturbance

pytestmark = pytest.mark.slow

TOOLS = ROOT / ".deps" / "ssh"
RECIPES = re.findall(r"```sh\n(.*?)```", (ROOT / "docs" / "machines.md").read_text(), re.S)
STUDY = """
runs = 4
meter = none
baseline = Ed25519/X25519
[campus]
suites = ECDSA-P256/X25519, ML-DSA-44/ML-KEM-512
link = wired
backhaul = 4ms, 5ms, 6ms
"""

# The first process of a machine, which ends with its standard input. An sshd that is not root needs no second user.
BOOT = """
hostname $1
mount --bind $1/passwd /etc/passwd
echo "10.0.$2.1 radius.example.org" >$1/hosts
mount --bind $1/hosts /etc/hosts
ip link add eth0 type veth peer name $1 netns /proc/self/fd/3
ip address add 10.0.$2.2/24 dev eth0
ip link set eth0 up
ip link set lo up
ip route add default via 10.0.$2.1
nsenter --net=/proc/self/fd/3 sh -ec "ip address add 10.0.$2.1/24 dev $1; ip link set $1 up"
unshare --map-user=1000 --map-group=1000 "$3" -D -e -f $1/sshd_config &
read -r _
"""


class Network:
    """A namespace to work from, and machines that only it reaches."""

    def __init__(self, stack):
        self.stack, self.here = stack, pathlib.Path.cwd()
        libraries = [*TOOLS.glob("usr/lib/*-linux-gnu"), *TOOLS.glob("lib/*-linux-gnu")]
        self.settings = {"PATH": f"{self.here}/bin:{BUILD}:{TOOLS}/usr/bin:/usr/bin:/bin:/usr/sbin:/sbin",
                         "LD_LIBRARY_PATH": ":".join(map(str, libraries))}
        self.environment = {**os.environ, **self.settings, "HOME": str(self.here), "PARALLEL_SHELL": "/bin/sh"}
        hub = self.start(["unshare", "-Urn", "sh", "-c", "ip link set lo up; echo; read -r _"], stdout=subprocess.PIPE)
        hub.stdout.readline()
        self.inside = ["nsenter", "-t", str(hub.pid), "-U", "-n", "--preserve-credentials"]
        self.make_key("key")
        os.mkdir("bin")
        pathlib.Path("bin/ssh").write_text(f'#!/bin/sh\nexec "{TOOLS}/usr/bin/ssh" -F "{self.here}/ssh_config" "$@"\n')
        os.chmod("bin/ssh", 0o755)
        pathlib.Path("ssh_config").write_text(
            f"User worker\nPort 2222\nIdentityFile {self.here}/key\nIdentitiesOnly yes\nIdentityAgent none\n"
            f"UserKnownHostsFile {self.here}/known_hosts\nBatchMode yes\nKexAlgorithms curve25519-sha256\n")

    def start(self, words, **options):
        process = self.stack.enter_context(
            subprocess.Popen(words, stdin=subprocess.PIPE, env=self.environment, text=True, **options))
        self.stack.callback(process.kill)
        return process

    def make_key(self, path):
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", path], env=self.environment, check=True)
        return pathlib.Path(f"{path}.pub").read_text()

    def boot(self, name, number):
        """Killing the process that this gives kills all on the machine."""
        home = self.here / name
        home.mkdir()
        with open("known_hosts", "a") as known, open("ssh_config", "a") as config:
            known.write(f"[10.0.{number}.2]:2222 {self.make_key(home / 'host_key')}")
            config.write(f"Host {name}\nHostName 10.0.{number}.2\n")
        (home / "passwd").write_text(f"root:x:0:0::/:/bin/false\nworker:x:1000:1000::{home}:/bin/sh\n")
        # OpenSSH 9.8 and 10.0 each moved a part of sshd into a program of its own.
        parts = "".join(f"Sshd{part}Path {path}\n" for part in ("Session", "Auth")
                        for path in TOOLS.glob(f"usr/lib*/openssh/sshd-{part.lower()}"))
        settings = " ".join(f'"{key}={value}"' for key, value in {**self.settings, "TMPDIR": home}.items())
        (home / "sshd_config").write_text(
            f"ListenAddress 10.0.{number}.2:2222\nHostKey {home}/host_key\nAuthorizedKeysFile {self.here}/key.pub\n"
            f"StrictModes no\nPidFile none\nPasswordAuthentication no\nLogLevel INFO\nSetEnv {settings}\n{parts}")
        machine = self.start([*self.inside, "sh", "-c", 'exec "$@" 3</proc/self/ns/net', "sh", "unshare", "-numpf",
                              "--kill-child", "--mount-proc", "sh", "-ec", BOOT, "sh", name, str(number),
                              TOOLS / "usr/sbin/sshd"], stderr=self.stack.enter_context(open(home / "log", "w")))
        wait_for(lambda: "Server listening" in (home / "log").read_text(), (home / "log").read_text)
        return machine

    def follow(self, recipe):
        return self.start([*self.inside, "sh", "-c", recipe], stdout=subprocess.PIPE, stderr=subprocess.STDOUT)


def wait_for(condition, explain):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, explain()
        time.sleep(0.01)


@pytest.fixture
def network():
    subprocess.run([ROOT / "scripts" / "ssh_tools.sh"], check=True)
    if not (TOOLS / ".complete").exists():
        pytest.skip("OpenSSH and GNU parallel are unpacked through apt")
    with contextlib.ExitStack() as stack:
        yield Network(stack)


def shard_under_way(home):
    """The number of a shard that has stored some of its first samples there."""
    for log in pathlib.Path(home).glob("campus-*.db-wal"):
        with contextlib.suppress(sqlite3.Error), contextlib.closing(
                sqlite3.connect(f"file:{str(log)[:-4]}?mode=ro", uri=True)) as database:
            if 0 < database.execute("SELECT count(*) FROM samples").fetchone()[0] <= 4:
                return int(log.name[7])
    return None


def test_a_study_outlives_one_of_two_machines(network):
    pathlib.Path("campus.ini").write_text(STUDY)
    network.boot("alpha", 1)
    beta = network.boot("beta", 2)
    first = network.follow(RECIPES[0])
    wait_for(lambda: shard_under_way("beta") or first.poll() is not None, lambda: "beta measured nothing")
    beta.kill()
    printed = " ".join(first.communicate(timeout=120)[0].split())

    returned = {path.name: path.read_bytes() for path in pathlib.Path().glob("campus-*.db")}
    lost = {number for number in range(1, 7) if f"campus-{number}.db" not in returned}
    assert shard_under_way("beta") in lost and returned, printed
    named = re.search(r"These shards of campus.ini are missing: (.*?)\.", printed)[1]
    ranges = [re.findall(r"(\d)/6", part) for part in named.split(", ")]
    assert {number for ends in ranges for number in range(int(ends[0]), int(ends[-1]) + 1)} == lost

    printed = network.follow(RECIPES[0]).communicate(timeout=120)[0]
    assert "missing" not in printed and "shard 6/6" in printed, printed
    assert all(pathlib.Path(name).read_bytes() == content for name, content in returned.items())
    forget_disturbance(*pathlib.Path().glob("campus-*.db"))
    results = document("report", *sorted(pathlib.Path().glob("campus-*.db")))
    assert [run["shard"] for run in results["runs"]] == [1, 2, 3, 4, 5, 6]
    assert {results["runs"][number - 1]["host"] for number in lost} == {"alpha"}
    assert not any("shard" in name or "unfinished" in name for name in finding_ids(results))
    assert all(cell["attempts"] == cell["completed"] == 4 and cell["over_baseline"] for cell in results["cells"])
    assert sorted((cell["sig"], cell["backhaul_ms"]) for cell in results["cells"] if not cell["baseline"]) == [
        (sig, time_ms) for sig in ("ECDSA-P256", "ML-DSA-44") for time_ms in (4, 5, 6)]


def test_two_machines_load_one_server(network):
    server = Server("--sig", "Ed25519", edits=[(r"127.0.0.1(?=\s+secret)", "10.0.0.0/16"),
                                               (r"127.0.0.1\s+port = \d+", "*\nport = 1812")])
    shutil.copytree(server.folder, "pki")
    words = ["env", "OPENSSL_CONF=openssl.cnf", "pqtoll", "exec", "freeradius", "-f", "-d.", "-nradiusd", "-lstdout"]
    radius = network.start([*network.inside, *words], cwd=server.folder, stdout=subprocess.PIPE)
    assert any("Ready to process" in line for line in radius.stdout)
    network.boot("alpha", 1)
    network.boot("beta", 2)
    recipe = RECIPES[1]
    for written, shorter in [("+30 seconds", "+7 seconds"), ("200,400", "20,40"), ("1min", "500ms --timeout 1s")]:
        assert written in recipe
        recipe = recipe.replace(written, shorter)
    printed = network.follow(recipe).communicate(timeout=120)[0]
    assert "2 generators as one" in printed and "alpha + beta" in printed, printed
    cells = document("report", "load-alpha.db", "load-beta.db")["cells"]
    assert [(cell["arrivals"], cell["completed"]) for cell in cells] == [(40, 20), (80, 40)]
