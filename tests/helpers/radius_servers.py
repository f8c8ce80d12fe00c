"""Real RADIUS servers on loopback for probe and load, and a relay that drops or alters packets."""
import contextlib
import hashlib
import hmac
import os
import pathlib
import re
import select
import socket
import subprocess
import sys
import threading

from support import PQTOLL, pqtoll

# hostapd listens on every address, so it gets a network of its own. The request is SIOCSIFFLAGS.
APART = ["unshare", "-Urn", sys.executable, "-c",
         "import fcntl, os, socket, struct, sys;"
         "fcntl.ioctl(socket.socket(), 0x8914, struct.pack('16sH22x', b'lo', 1));"
         "os.execv(sys.argv[1], sys.argv[1:])"]


def free_port(kind=socket.SOCK_DGRAM):
    with socket.socket(socket.AF_INET, kind) as holder:
        holder.bind(("127.0.0.1", 0))
        return holder.getsockname()[1]


@contextlib.contextmanager
def closed_port():
    """A reserved port that refuses all packets, because its socket is connected to itself."""
    with socket.socket(type=socket.SOCK_DGRAM) as holder:
        holder.bind(("127.0.0.1", 0))
        holder.connect(holder.getsockname())
        yield f"127.0.0.1:{holder.getsockname()[1]}"


class Server:
    """The configuration that load keeps for these options, with `edits` made to it, running on a free port."""

    def __init__(self, *words, edits=(), groups=None, name="kept"):
        pqtoll("load", "--runs", 1, "--baseline", "none", "--meter", "none", "--keep", name, "--db", "set-up.db",
               *words)
        self.folder = pathlib.Path(name).resolve() / "load_1"
        self.is_hostapd = "hostapd" in words
        self.port, self.radsec_port = free_port(), free_port(socket.SOCK_STREAM)
        self.address = f"127.0.0.1:{self.port}"
        self.main = "server.conf" if self.is_hostapd else "radiusd.conf"
        self.edit(self.main, r"(port ?= ?)1812", rf"\g<1>{self.port}")
        if "radsec" in words:
            self.edit(self.main, "port = 2083", f"port = {self.radsec_port}")
        for old, new in edits:
            self.edit(self.main, old, new)
        if groups:
            self.edit("openssl.cnf", "Groups = .*", f"Groups = {groups}")
        self.secret = re.search(r"[0-9a-f]{32}", (self.folder / "hostapd.conf").read_text())[0]
        pathlib.Path("secret").write_text(self.secret + "\n")
        if not self.is_hostapd:
            password = re.search(r'Password := "(\w+)"', (self.folder / self.main).read_text())[1]
            pathlib.Path("password").write_text(password)

    def edit(self, name, old, new):
        text, count = re.subn(old, new, (self.folder / name).read_text())
        assert count, old
        (self.folder / name).write_text(text)

    def __enter__(self):
        words = [*APART, PQTOLL, "exec", "hostapd", "server.conf"] if self.is_hostapd else [
            PQTOLL, "exec", "freeradius", "-f", "-d.", "-nradiusd", "-lstdout"]
        self.process = subprocess.Popen(words, cwd=self.folder, env={**os.environ, "OPENSSL_CONF": "openssl.cnf"},
                                        stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        self.log = []
        for line in self.process.stdout:
            self.log.append(line)
            if "Ready to process" in line or "AP-ENABLED" in line:
                self.reader = threading.Thread(target=self.log.extend, args=[self.process.stdout])
                self.reader.start()
                return self
        raise AssertionError("".join(self.log))

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        self.reader.join()
        self.process.stdout.close()

    def beside(self):
        """The words to put before a command to run it in the server's network namespace."""
        words = ["nsenter", "-t", str(self.process.pid), "-U", "-n", "--preserve-credentials"]
        return words if self.is_hostapd else []


def attributes(packet):
    at, found = 20, []
    while at < len(packet):
        found.append((packet[at], packet[at + 2:at + packet[at + 1]]))
        at += packet[at + 1]
    return found


def eap_of(packet):
    return b"".join(value for kind, value in attributes(packet) if kind == 79)


def client_flights(requests):
    """The TLS flights in these requests, put together again (RFC 5216 section 3.1)."""
    flights = [b""]
    for eap in map(eap_of, dict.fromkeys(requests)):
        if eap[4] in (13, 21, 25):
            flights[-1] += eap[10 if eap[5] & 0x80 else 6:]
            flights += [] if eap[5] & 0x40 else [b""]
    return [flight for flight in flights if flight]


def reply(code, request, pairs, secret, signed=True):
    """RFC 2865 section 3 and RFC 3579 section 3.2."""
    body = b"".join(bytes([kind, 2 + len(value)]) + value for kind, value in pairs if kind != 80)
    body += b"\x50\x12" + bytes(16) if signed else b""
    head = bytes([code, request[1]]) + (20 + len(body)).to_bytes(2, "big")
    if signed:
        body = body[:-16] + hmac.digest(secret.encode(), head + request[4:20] + body, "md5")
    return head + hashlib.md5(head + request[4:20] + body + secret.encode()).digest() + body


@contextlib.contextmanager
def relay(server, up=lambda request: True, down=lambda request, answer: [answer], host="127.0.0.1"):
    """Gives its address. `up` says whether a request gets through; `down` gives what is sent in place of an answer.
    Without a server every answer is None."""
    near = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET, socket.SOCK_DGRAM)
    near.bind((host, 0))
    fars, asked, done = {}, {}, threading.Event()

    def carry():
        while not done.is_set():
            for ready in select.select([near, *fars.values()], [], [], 0.02)[0]:
                packet, source = ready.recvfrom(4096)
                if ready is not near:
                    source, request = asked[ready, packet[1]]
                    answers = down(request, packet)
                elif not server:
                    answers = down(packet, None)
                else:
                    far = fars.get(source) or fars.setdefault(source, socket.socket(type=socket.SOCK_DGRAM))
                    asked[far, packet[1]], answers = (source, packet), []
                    if up(packet):
                        far.sendto(packet, ("127.0.0.1", server.port))
                for answer in answers:
                    near.sendto(answer, source)

    thread = threading.Thread(target=carry)
    thread.start()
    try:
        yield f"{f'[{host}]' if ':' in host else host}:{near.getsockname()[1]}"
    finally:
        done.set()
        thread.join()
        for own in [near, *fars.values()]:
            own.close()
