"""Tests one piece of audit's advice: starts a weak set-up, applies the printed change, and compares the traffic."""
import contextlib
import csv
import dataclasses
import hashlib
import hmac
import os
import pathlib
import re
import select
import shutil
import socket
import threading
import typing

import pytest

from changes import Operator
from daemons import PASSWORD, SECRET, USER, Network, certificates, stack, supplicant_conf
from radius_servers import reply
from support import ROOT, document, openssl

ROWS = {f"{row['format']} {row['id']}": row["lines"] for table in sorted((ROOT / "data/changes").glob("*.csv"))
        for row in csv.DictReader(line for line in table.read_text().splitlines() if not line.startswith("#"))
        if row["lines"]}
ACCEPT, REJECT = 2, 3
STRANGER = ['client_cert="stranger/client.pem"', 'private_key="stranger/client.key"']


def access_request(number=1, user=USER, secret=SECRET, signed=True):
    """With PAP: RFC 2865 section 5.2, and RFC 3579 section 3.2."""
    nonce = os.urandom(16)
    pad = hashlib.md5(secret.encode() + nonce).digest()
    hidden = bytes(a ^ b for a, b in zip(PASSWORD.encode().ljust(16, b"\0"), pad))
    body = bytes([1, 2 + len(user)]) + user.encode() + b"\x02\x12" + hidden
    body += b"\x50\x12" + bytes(16) if signed else b""
    packet = bytes([1, number]) + (20 + len(body)).to_bytes(2, "big") + nonce + body
    return packet[:-16] + hmac.digest(secret.encode(), packet, "md5") if signed else packet


class Bench(Network):
    """A network in which the weak set-up runs, or the changed one. Expected timeouts are kept short."""

    def __init__(self, on, is_changed):
        super().__init__()
        self.on, self.is_changed, self.daemons = on, is_changed, []
        self.patience_s = 1 if is_changed else 60

    def login(self, method="TLS", *lines, words=(), **options):
        login = self.eapol_test(supplicant_conf(method, *lines), *words, **options)
        print(method, lines, login)
        return login

    def start(self, *words, **options):
        """pytest shows its log if the test fails."""
        daemon = super().start(*words, **options)
        self.callback(lambda: print(daemon.log[-3000:]))
        assert daemon.started, daemon.log
        self.daemons.append(daemon)
        return daemon

    def accepts(self, packet, patience_s=60):
        client = self.socket()
        client.sendto(packet, ("127.0.0.1", 1812))
        return bool(select.select([client], [], [], patience_s)[0]) and client.recv(4096)[0] == ACCEPT

    @contextlib.contextmanager
    def answering(self, port, code, signed):
        """A RADIUS server that gives everyone the same answer."""
        server = self.socket()
        server.bind(("127.0.0.1", port))

        def answer():
            while (asked := server.recvfrom(4096))[0]:
                server.sendto(reply(code, asked[0], [], SECRET, signed), asked[1])

        thread = threading.Thread(target=answer)
        thread.start()
        try:
            yield
        finally:
            server.sendto(b"", server.getsockname())
            thread.join()
            server.close()

    def trust_stranger_as_public(self):
        """For what is started from here on, the public CAs are ours, those in stranger/ and those in other/, whose
        server has another name. The mount is private to each process."""
        certificates("ECDSA-P256", "--server-name", "radius.test", folder="stranger")
        certificates("ECDSA-P256", "--server-name", "other.test", folder="other")
        public = pathlib.Path("public")
        if not public.exists():
            public.mkdir()
            for number, path in enumerate(sorted(pathlib.Path().glob("**/*-ca.pem"))):
                shutil.copy(path, public / f"{number}.pem")
            bundle = "".join(path.read_text() for path in public.iterdir())
            openssl("rehash", public)
            (public / "ca-certificates.crt").write_text(bundle)
        self.inside += ["unshare", "-m", "sh", "-c", 'mount --bind public /etc/ssl/certs && exec "$@"', "-"]

    def connect(self, port):
        stream = self.socket(kind=socket.SOCK_STREAM)
        stream.settimeout(60)
        stream.connect(("127.0.0.1", port))
        return stream


@dataclasses.dataclass
class Trial:
    """`row` is a format and an id, as in data/changes/, and `finding` the finding's id where that differs.
    `lines` make the set-up weak. `is_weak` must be true of the bench before the change and false after it, and
    `works` true after it. With `tells_versions`, audit is told those that will run. `stacks` are those to try, where
    audit prints the change only for some. A change that asks for an upgrade starts `from_stack`. With `remains`, the
    change helps, but the finding stays until OpenSSL is upgraded."""
    row: str
    lines: typing.Sequence[str]
    is_weak: typing.Callable | None
    works: typing.Callable | None = None
    finding: str = ""
    sig: str = "ECDSA-P256"
    tells_versions: bool = False
    stacks: typing.Sequence[str] = ("3.0", "3.5", "trixie", "sid")
    from_stack: str | None = None
    remains: bool = False
    options: dict = dataclasses.field(default_factory=dict)

    def __post_init__(self):
        self.finding = self.finding or self.row.split()[1]


def on_each_stack(trials):
    return pytest.mark.parametrize("trial, on", [
        pytest.param(trial, on, id=f"{number}-{trial.row.split()[1]}-{on}",
                     marks=[pytest.mark.slow] if on.isalpha() else [])
        for number, trial in enumerate(trials) for on in trial.stacks])


def is_row(change, row):
    pattern = re.escape(ROWS[row].replace("|", "\n")).replace(r"\{\}", ".+")
    return re.fullmatch(pattern, change, re.DOTALL) is not None


class Auditor:
    """Audits the paths, and keeps the findings whose subject has `only` in it."""

    def __init__(self, paths, program, on, tells_versions, only=""):
        self.paths, self.only, self.latest, self.tells_versions = paths, only, None, tells_versions
        self.versions = ["--openssl", stack(on).openssl]
        self.versions += ["--server", f"{program}-{stack(on).version(program)}"] if program else []

    def findings(self, id=None):
        if self.latest is None:
            self.latest = document("audit", *self.paths, *(self.versions if self.tells_versions else []))["findings"]
        return [finding for finding in self.latest if id in (None, finding["id"]) and self.only in finding["subject"]]

    def follow(self, id):
        """Makes the changes of such findings one by one, until audit prints none. Gives their texts."""
        def first(other):
            self.follow(other)
            return self.findings(id)[0]

        made = []
        while finding := next((finding for finding in self.findings(id) if finding["change"]), None):
            assert len(made) < 8, f"the changes {made} leave {finding}"
            assert finding["locks_out"] and finding["undo"], finding
            Operator(finding, first).follow()
            self.latest = None
            self.tells_versions |= finding["change"].startswith("# Upgrade to")
            made.append(finding["change"])
        return made


def run_trial(trial, on, auditor, start, works, siblings):
    """`start` starts the set-up on a bench. `siblings` are all the trials of this program."""
    before = auditor.findings()
    untried = {finding["id"] for finding in before if finding["change"]} - {other.finding for other in siblings}
    assert not untried, f"no trial makes the change of {untried}"
    with Bench(trial.from_stack or on, is_changed=False) as bench:
        start(bench)
        assert not trial.is_weak or trial.is_weak(bench), "the set-up is not weak to begin with"
    made = auditor.follow(trial.finding)
    assert made, before
    assert bool(auditor.findings(trial.finding)) == trial.remains, auditor.findings(trial.finding)
    assert trial.row not in ROWS or any(is_row(change, trial.row) for change in made), made
    grave = [{finding["id"] for finding in findings if finding["effort"] == "none"}
             for findings in (before, auditor.findings())]
    assert grave[1] <= grave[0], f"the change brought {grave[1] - grave[0]}"
    with Bench(on, is_changed=True) as bench:
        start(bench)
        assert (trial.works or works)(bench), "the change locks out a good peer"
        assert not trial.is_weak or not trial.is_weak(bench), "the weakness is still on the wire"
