"""advise's steps, taken in their order on one network. After each, those whom it says it locks out are locked out, and
the others still log in."""
import filecmp
import pathlib
import shutil

import pytest

from changes import NEW_SECRET, Editor
from daemons import TLS13, certificates, freeradius_conf, openssl_cnf
from support import document
from trials import Auditor, Bench, access_request
from wire_checks import bare, gets_in_on_rsa

pytestmark = pytest.mark.long

CONFIGURATION = pathlib.Path("radiusd.conf")
PROXIES = {"near": ("ListenUDP 127.0.0.1:1645", "udp", "tls", 2083, "server-ca", "client"),
           "far": ("ListenTLS 127.0.0.1:2083", "tls", "udp", 1812, "client-ca", "server")}


class Campus:
    """Starts on OpenSSL 3.0 with RSA. The new certificates are in new/."""

    def __init__(self, winner):
        certificates("RSA-2048")
        certificates(winner["sig"], "--ca-sig", winner["ca_sig"], folder="new")
        CONFIGURATION.write_text(freeradius_conf(eap="md5 {\n}", secret="testing123"))
        self.kem, self.on, self.secret = winner["kem"], "3.0", "testing123"

    def serve(self, bench):
        bench.freeradius(CONFIGURATION, on=self.on)
        bench.eapol_test = lambda *words, run=bench.eapol_test, **more: run(*words, **{"secret": self.secret} | more)

    def audit(self, id):
        assert Auditor([CONFIGURATION], "freeradius", self.on, True).follow(id)

    def set(self, *lines):
        Editor(CONFIGURATION).enter("tls-config").set(*lines).save()

    def change_secret(self):
        self.audit("guessable-secret")
        self.secret = NEW_SECRET

    def put_kem_first(self):
        self.on = "3.5"
        self.set('tls_max_version = "1.3"', f'ecdh_curve = "{self.kem}:X25519:P-256"')

    def add_cas(self):
        for name in "server-ca.pem", "client-ca.pem":
            pathlib.Path(name).write_text(pathlib.Path(name).read_text() + pathlib.Path("new", name).read_text())

    def replace(self, *names):
        for name in names:
            shutil.copy(f"new/{name}", name)

    def require_kem(self):
        self.set('tls_min_version = "1.3"', f'ecdh_curve = "{self.kem}"')

    def over_radsec(self, bench):
        for listen, takes, sends, port, trusted, own in reversed(PROXIES.values()):
            def peer(kind):
                return f"type {kind}\n" + (f"secret {self.secret}" if kind == "udp" else "CertificateNameCheck off")
            proxy = bench.radsecproxy(
                f"{listen}\ntls default {{\nCACertificateFile {trusted}.pem\nCertificateFile {own}.pem\n"
                f"CertificateKeyFile {own}.key\n}}\nclient 127.0.0.1 {{\n{peer(takes)}\n}}\n"
                f"server 127.0.0.1 {{\nport {port}\n{peer(sends)}\n}}\nrealm * {{\nserver 127.0.0.1\n}}\n",
                openssl_conf=openssl_cnf("MinProtocol = TLSv1.3", f"Groups = {self.kem}"))
        proxy.wait_for("TLS connection to .* up")
        return bench.login("TLS", TLS13, port=1645).accepted


def old_client(bench):
    return bench.login("PEAP", on="3.0").accepted


def old_certificate(bench):
    return bench.login("TLS", TLS13, 'client_cert="old.pem"', 'private_key="old.key"').accepted


def new_client_certificates(campus):
    campus.replace("client.pem", "client.key", "client-ca.pem")


# For each risk: the step, and who gets in before it and not after it.
STEPS = {
    "no-server-validation": (lambda campus: None, None),
    "eap-md5": (lambda campus: campus.audit("eap-md5"), bare("MD5")),
    "no-message-authenticator": (lambda campus: campus.audit("no-message-authenticator"), lambda bench: bench.accepts(
        access_request(secret="testing123", signed=False), bench.patience_s)),
    "guessable-secret": (Campus.change_secret,
                         lambda bench: bench.login(secret="testing123", timeout_s=bench.patience_s).accepted),
    "rsa-key-transport": (lambda campus: campus.audit("rsa-key-transport"), gets_in_on_rsa),
    "password-in-classical-tunnel": (Campus.put_kem_first, None),
    "classical-ca": (Campus.add_cas, None),
    "classical-server-key": (lambda campus: campus.replace("server.pem", "server.key", "server-ca.pem"), old_client),
    "classical-fallback": (Campus.require_kem, lambda bench: bench.login(
        "TLS", TLS13, openssl_conf=openssl_cnf("Groups = X25519:P-256")).accepted),
    "radsec-classical": (lambda campus: None, None),
    "classical-client-key": (new_client_certificates, old_certificate),
}


def test_the_migration():
    advice = document("advise", "--sig", "ML-DSA-65", "--kem", "X25519MLKEM768")
    campus = Campus(advice["winner"])
    shutil.copy("client.pem", "old.pem")
    shutil.copy("client.key", "old.key")
    assert sorted(step["id"] for step in advice["migration"]) == sorted(STEPS)
    for step in advice["migration"]:
        make, is_locked_out = STEPS[step["id"]]
        assert step["locks_out"] and step["undo"]
        with Bench(campus.on, is_changed=False) as bench:
            campus.serve(bench)
            assert not is_locked_out or is_locked_out(bench), step
        make(campus)
        with Bench(campus.on, is_changed=True) as bench:
            campus.serve(bench)
            assert not is_locked_out or not is_locked_out(bench), step
            login = bench.login("TLS", TLS13)
            assert login.accepted and (login.group == campus.kem) == (campus.on == "3.5"), step
            assert old_client(bench) != filecmp.cmp("server.pem", "new/server.pem", shallow=False), step
            assert step["id"] != "radsec-classical" or campus.over_radsec(bench)
