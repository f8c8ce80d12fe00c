"""check's advice for chains that do not get through, followed on real daemons."""
import dataclasses
import functools
import pathlib
import re

import pytest

from daemons import OPENSSLS, TLS13, Network, freeradius_conf, hostapd_server_conf, openssl_cnf, stack, supplicant_conf
from support import document, openssl

pytestmark = pytest.mark.long

KEYS = {"ECDSA": ["ec", "-pkeyopt", "group:P-256"]}
OTHER = {"server": "client", "client": "server"}


def issue(side, sizes, leaf_key="ECDSA", ca_key="ECDSA"):
    """A chain from leaf to root, whose certificates have so many bytes of comment. Writes the leaf's key."""
    chain = []
    for depth, size in reversed(list(enumerate(sizes))):
        name, above, key = f"{side}{depth}", f"{side}{depth + 1}", ca_key if depth else leaf_key
        words = ["-CA", f"{above}.pem", "-CAkey", f"{above}.key"] if chain else []
        extensions = [f"basicConstraints=critical,CA:{'TRUE' if depth else 'FALSE'}", "nsComment=" + "x" * max(size, 1)]
        extensions += [] if depth else ["subjectAltName=DNS:radius.test"]
        words += [word for extension in extensions for word in ("-addext", extension)]
        openssl("req", "-x509", "-newkey", *KEYS.get(key, [key]), "-noenc", "-subj", f"/CN={name}", "-days", 30,
                "-keyout", f"{name}.key", "-out", f"{name}.pem", *words)
        chain.insert(0, pathlib.Path(f"{name}.pem").read_text())
    pathlib.Path(f"{side}0.key").rename(f"{side}.key")
    return chain


@dataclasses.dataclass
class Site:
    """`sizes` are each side's certificates; its file lists the first `listed` of them. A side in `trusts_own` has its
    own CAs in its CA file, beside the other's root."""
    sizes: dict
    listed: dict = dataclasses.field(default_factory=dict)
    trusts_own: tuple = ()
    keys: tuple = ()
    method: str = "tls"
    server: str = "freeradius"
    server_fragment: int = 0
    client_fragment: int = 0
    framed_mtu: int = 0
    kem: str = ""
    auto_chain: bool = True
    on: str = ""

    def issue(self):
        self.sizes = {side: [0, 0] for side in OTHER} | self.sizes
        self.chains = {side: issue(side, sizes, *self.keys) for side, sizes in self.sizes.items()}
        self.files = {side: self.chains[side][:self.listed.get(side, len(self.sizes[side]) - 1)] for side in OTHER}
        self.trusted = {side: self.chains[OTHER[side]][-1:] + (self.chains[side][1:] if side in self.trusts_own else [])
                        for side in OTHER}

    def write(self):
        for side in OTHER:
            pathlib.Path(f"{side}.pem").write_text("".join(self.files[side]))
            pathlib.Path(f"{OTHER[side]}-ca.pem").write_text("".join(self.trusted[side]))

    def group(self):
        return self.kem or ("X25519" if self.on == "3.0" else "X25519MLKEM768")

    def check(self):
        self.write()
        # check has no option for auto_chain: without it, the CA file adds nothing.
        options = {"server-chain": "server.pem", "client-chain": "client.pem", "client-trusts": "server-ca.pem",
                   "server-trusts": "client-ca.pem" if self.auto_chain else "client1.pem", "method": self.method,
                   "server": f"{self.server}-{stack(self.on).version(self.server)}", "kem": self.group(),
                   "supplicant": "wpa_supplicant-2.10", "fragment": self.server_fragment, "framed-mtu": self.framed_mtu,
                   "client-fragment": self.client_fragment != self.server_fragment and self.client_fragment, "runs": 1}
        return document("check", *(word for name, value in options.items() if value for word in (f"--{name}", value)))

    def log_in(self, network, timeout_s=60):
        self.write()
        size = [f"fragment_size={self.server_fragment}"] if self.server_fragment else []
        groups, method = openssl_cnf(f"Groups = {self.group()}"), self.method.split("-")[0]
        if self.server == "hostapd":
            text = hostapd_server_conf("tls_flags=[ENABLE-TLSv1.3]", *size, users=f"* {method.upper()}")
        else:
            text = freeradius_conf('tls_max_version = "1.3"', 'ecdh_curve = ""', *size,
                                   f"auto_chain = {'yes' if self.auto_chain else 'no'}", default=method)
        server = getattr(network, self.server)(text, on=self.on, openssl_conf=groups)
        assert server.started, server.log
        lines = [TLS13, f"fragment_size={self.client_fragment or 1398}", 'phase2="auth=PAP"' * ("pap" in self.method)]
        login = network.eapol_test(supplicant_conf(method.upper(), *lines),
                                   *([f"-N12:d:{self.framed_mtu}"] if self.framed_mtu else []),
                                   on="3.0" if self.on == "3.0" else "3.5", openssl_conf=groups, timeout_s=timeout_s)
        server.stop()
        return login

    def drop_root(self, side):
        self.files[side] = self.chains[side][:-1]

    def share_intermediates(self, side):
        self.trusted[OTHER[side]] += self.chains[side][1:-1]
        self.files[side] = self.chains[side][:1]

    def drop_own_cas(self, side):
        self.trusted[side] = [ca for ca in self.trusted[side] if ca not in self.chains[side]]

    def reissue(self, sig):
        self.keys = sig, sig
        self.issue()

    def upgrade(self):
        self.on = "sid"

    def follow(self, fix):
        rest = fix[0].lower() + fix[1:fix.index(". Checked: ")]
        while rest:
            pattern, match = next(((pattern, match) for pattern in STEPS if (match := re.match(pattern, rest))),
                                  (None, None))
            assert match, f"no test knows how to follow: {rest}"
            STEPS[pattern](self, *match.groups())
            rest = re.sub("^, (and|then) ", "", rest[match.end():])


def sets(*names, to=None):
    def step(site, value=to):
        for name in names:
            setattr(site, name, int(value) if str(value).isdigit() else value)
    return step


STEPS = {
    r"leave the root out of the (\w+)'s chain": Site.drop_root,
    r"list the (\w+)'s leaf and intermediates, without the root, in its certificate file": Site.drop_root,
    r"list the (server)'s leaf and intermediates in its certificate file": Site.drop_root,
    r"move the intermediates from the (\w+)'s chain into the \w+'s trust store": Site.share_intermediates,
    r"put the (\w+)'s intermediates into the \w+'s trust store": Site.share_intermediates,
    r"set auto_chain = no in FreeRADIUS": sets("auto_chain", to=False),
    r"take the (\w+)'s own CAs out of its CA file, which needs separate roots for server and "
    r"clients": Site.drop_own_cas,
    r"set fragment_size to (\d+) on both ends": sets("server_fragment", "client_fragment"),
    r"set the server's fragment_size to (\d+)": sets("server_fragment"),
    r"raise the fragments towards the server to the supplicant's default of (\d+) bytes, on the client or on the "
    r"switch that cuts them": sets("client_fragment"),
    r"raise the access point's Framed-MTU to (\d+)": sets("framed_mtu"),
    r"upgrade to FreeRADIUS [\d.]*\d": Site.upgrade,
    r"use the server in hostapd [\d.]*\d": sets("server", to="hostapd"),
    r"use TTLS with passwords, which sends no client certificate": sets("method", to="ttls-pap"),
    r"reissue the chains with (\S+), which needs OpenSSL 3.5": Site.reissue,
    r"use (X25519MLKEM768), which needs OpenSSL 3.5": sets("kem"),
}
peap = functools.partial(Site, method="peap")
# Words of the step that each site needs.
SITES = [
    ("leave the root out of the server's", peap({"server": [5000, 5000, 6000]}, {"server": 3})),
    ("leave the root out of the client's", Site({"client": [5000, 5000, 6000]}, {"client": 3})),
    ("list the client's leaf", Site({"client": [5000, 5000, 6000]}, {"client": 1}, ("client",))),
    ("move the intermediates from the client's", Site({"client": [6000, 6000, 6000, 0]})),
    ("move the intermediates from the server's", peap({"server": [30000, 40000, 0]}, server="hostapd")),
    ("put the client's intermediates", Site({"client": [9000, 9000, 0]}, {"client": 1}, ("client",))),
    ("set auto_chain = no", peap({"server": [9000, 9000]}, trusts_own=("server",))),
    ("take the client's own CAs", Site({"client": [9000, 9000]}, trusts_own=("client",))),
    ("set fragment_size to 1398 on both", Site({"client": [9000, 0]}, server_fragment=4000, client_fragment=4000)),
    ("raise the fragments towards", Site({"server": [14000, 0], "client": [14000, 0]}, server_fragment=300,
                                         client_fragment=300)),
    ("set the server's fragment_size", peap({"server": [50000, 0]}, on="sid")),
    ("raise the fragments towards", Site({"client": [12000, 0]}, client_fragment=200)),
    ("raise the access point's Framed-MTU", peap({"server": [12000, 0]}, framed_mtu=200)),
    ("upgrade to FreeRADIUS", peap({"server": [17000, 0]})),
    ("list the server's leaf and intermediates in", peap({"server": [17000, 0, 0, 0]}, {"server": 1}, ("server",))),
    ("use the server in hostapd", Site({"client": [17000, 0]})),
    ("use TTLS with passwords,", Site({"client": [66000, 0]})),
    ("reissue the chains", peap({"server": [50000, 0]}, keys=("ML-DSA-44", "SLH-DSA-SHA2-128f"), on="3.5")),
    ("use X25519MLKEM768", peap({"server": [63500, 0]}, server="hostapd", kem="SecP384r1MLKEM1024", on="3.5")),
]


@pytest.mark.parametrize("words, site, on", [
    pytest.param(words, site, on, id=f"{words}-{on}",
                 marks=[pytest.mark.slow] * (on == "sid" or words.startswith(("upgrade", "list the server"))))
    for words, site in SITES for on in ([site.on] if site.on else OPENSSLS)])
def test_the_chain_then_gets_through(words, site, on):
    site = dataclasses.replace(site, on=on)
    site.issue()
    [cell] = site.check()["cells"]
    fix = cell["failure"]["fix"]
    assert words.lower() in fix.lower(), fix
    with Network() as network:
        assert not site.log_in(network, timeout_s=5).accepted
        site.follow(fix)
        [cell] = site.check()["cells"]
        assert cell["failure"] is None, fix
        login = site.log_in(network)
        assert (login.accepted, login.version, login.group) == (True, "1.3", site.group()), fix
