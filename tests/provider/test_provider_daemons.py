"""EAP-TLS on loopback between the stock daemons, which take the provider from OPENSSL_CONF alone."""
import os
import re
import socket

import pytest

from provider.command import LIBRARIES, MODULE, OpenSSL
from support import ROOT

DAEMONS = ROOT / ".deps/daemons"
pytestmark = pytest.mark.skipif(not (DAEMONS / ".complete").exists(), reason="no daemons: run make daemons")

SUPPLICANT = """\
network={{
key_mgmt=IEEE8021X
eap=TLS
identity="client"
ca_cert="server.pem"
client_cert="client.pem"
private_key="client.key"
phase1="tls_disable_tlsv1_3=0"
}}
"""
HOSTAPD = """\
driver=none
interface=test
eap_server=1
eap_user_file=users
ca_cert=client.pem
server_cert=server.pem
private_key=server.key
tls_flags=[ENABLE-TLSv1.3]
radius_server_clients=clients
radius_server_auth_port={port}
"""
FREERADIUS = """\
libdir = daemons/usr/lib/freeradius
client test {{
    ipaddr = 127.0.0.1
    secret = secret
}}
modules {{
    eap {{
        default_eap_type = tls
        tls {{
            ca_file = client.pem
            certificate_file = server.pem
            private_key_file = server.key
            tls_max_version = "1.3"
            ecdh_curve = ""
        }}
    }}
}}
server test {{
    listen {{
        type = auth
        ipaddr = 127.0.0.1
        port = {port}
    }}
    authorize {{
        eap
    }}
    authenticate {{
        eap
    }}
}}
"""
SERVERS = {
    "hostapd": ("hostapd.conf", b"AP-ENABLED"),
    "freeradius": ("-d . -D daemons/usr/share/freeradius -f -l stdout", b"Ready to process requests"),
}
GROUPS = {"p256_mlkem512": "2f4b", "x25519_mlkem512": "2fb6", "p384_mlkem768": "2f4c", "p521_mlkem1024": "2f4d"}


def free_port():
    with socket.socket(type=socket.SOCK_DGRAM) as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@pytest.mark.parametrize("server,signature,group", [
    ("freeradius", "falcon1024", "p384_mlkem768"),
    ("freeradius", "p256_falcon512", "x25519_mlkem512"),
    ("freeradius", "MLDSA44-ECDSA-P256", "p256_mlkem512"),
    ("hostapd", "p521_falcon1024", "p521_mlkem1024"),
    ("hostapd", "SLH-DSA-SHA2-128f", "x25519_mlkem512"),
])
def test_authentication(tmp_path, server, signature, group):
    openssl = OpenSSL(tmp_path, MODULE, f"tls_signatures = {signature}", group)
    libraries = [*DAEMONS.glob("lib/*-linux-*"), *DAEMONS.glob("usr/lib/*")]
    openssl.environment["LD_LIBRARY_PATH"] += "".join(os.pathsep + str(folder) for folder in libraries)
    # FreeRADIUS loads the legacy provider, which an OpenSSL that was moved after its build does not find.
    openssl.environment["OPENSSL_MODULES"] = str(LIBRARIES / "ossl-modules")
    openssl.certify("server", signature)
    openssl.certify("client", signature)
    (tmp_path / "daemons").symlink_to(DAEMONS)  # the checkout's path may have spaces
    port = free_port()
    files = {"supplicant.conf": SUPPLICANT, "hostapd.conf": HOSTAPD, "radiusd.conf": FREERADIUS, "dictionary": "",
             "users": "* TLS\n", "clients": "127.0.0.1 secret\n"}
    for name, text in files.items():
        openssl.write(name, text.format(port=port).encode())
    with openssl.serving(*SERVERS[server], program=DAEMONS / "usr/sbin" / server):
        result = openssl.attempt(f"-c supplicant.conf -a 127.0.0.1 -p {port} -s secret -t 10",
                                 program=DAEMONS / "usr/bin/eapol_test")
    assert result.returncode == 0, result.stdout[-3000:]
    assert "Using TLS version TLSv1.3" in result.stdout and "MPPE keys OK: 1" in result.stdout
    # The ServerHello's supported_versions and key_share, in a dumped EAP-Message.
    assert re.search(r"002b000203040033....(....)", result.stdout)[1] == GROUPS[group]
