"""audit's changes to FreeRADIUS's RadSec."""
import pathlib
import ssl

import pytest

from changes import Editor
from daemons import SECRET, certificates, freeradius_conf, openssl_cnf
from trials import ACCEPT, Auditor, Trial, access_request, on_each_stack, run_trial
from wire_checks import NEW

pytestmark = pytest.mark.long

LISTENER = """clients radsec {{
    client peer {{
        ipaddr = 127.0.0.1
        proto = tls
        secret = radsec
    }}
}}
listen {{
    type = auth
    ipaddr = 127.0.0.1
    port = 2083
    proto = tcp
    virtual_server = outer
    clients = radsec
    tls {{
        {lines}
        certificate_file = {folder}/server.pem
        private_key_file = {folder}/server.key
    }}
}}
"""
PROXY = f"""ListenUDP 127.0.0.1:1645
tls default {{
    CACertificateFile server-ca.pem
    CertificateFile client.pem
    CertificateKeyFile client.key
}}
client 127.0.0.1 {{
    type udp
    secret {SECRET}
}}
server 127.0.0.1 {{
    type tls
    CertificateNameCheck off
}}
realm * {{
    server 127.0.0.1
}}
"""
HOME_SERVER = """home_server far {{
    type = auth
    ipaddr = 127.0.0.1
    port = 2083
    proto = tcp
    secret = radsec
    tls {{
        {lines}
        certificate_file = {folder}/client.pem
        private_key_file = {folder}/client.key
    }}
}}
home_server_pool far {{
    home_server = far
}}
realm far {{
    auth_pool = far
}}
"""
FAR = f"""ListenTLS 127.0.0.1:2083
tls default {{{{
    CACertificateFile client-ca.pem
    CertificateFile {{own}}/server.pem
    CertificateKeyFile {{own}}/server.key
}}}}
client 127.0.0.1 {{{{
    type tls
    CertificateNameCheck off
}}}}
server 127.0.0.1 {{{{
    type udp
    port 11812
    secret {SECRET}
}}}}
realm * {{{{
    server 127.0.0.1
}}}}
"""
CONFIGURATION = pathlib.Path("radiusd.conf")
OWN_CA, REQUIRED = "ca_file = client-ca.pem", "require_client_cert = yes"


def gets_in(folder=".", most=ssl.TLSVersion.TLSv1_3):
    """A peer with P-256 alone, and the certificate in that folder, if any."""
    def check(bench):
        context = ssl.create_default_context(cafile="server-ca.pem")
        context.maximum_version = most
        context.set_ecdh_curve("prime256v1")
        if folder:
            context.load_cert_chain(f"{folder}/client.pem", f"{folder}/client.key")
        try:
            with context.wrap_socket(bench.connect(2083), server_hostname="radius.test") as stream:
                stream.sendall(access_request(secret="radsec"))
                return stream.recv(4096)[:1] == bytes([ACCEPT])
        except (ssl.SSLError, ConnectionError):
            return False
    return check


def is_answered(own=".", *openssl):
    """By a home server with the certificate in `own`, and these lines for its OpenSSL. radsecproxy is in front."""
    def check(bench):
        with bench.answering(11812, ACCEPT, signed=True):
            far = bench.radsecproxy(FAR.format(own=own), openssl_conf=openssl_cnf(*openssl))
            near = bench.freeradius(CONFIGURATION.resolve(), on=bench.on)
            answered = bench.accepts(access_request(), 60 if own == "." and not openssl else bench.patience_s)
            near.stop()
            far.stop()
            return answered
    return check


def proxy_gets_in(bench):
    bench.radsecproxy(PROXY).wait_for("TLS connection to .* up")
    return bench.login(port=1645).accepted


LISTENER_TRIALS = [
    Trial("freeradius radsec-open-peer", ["ca_file = /etc/ssl/certs/ca-certificates.crt", REQUIRED],
          gets_in("stranger")),
    Trial("freeradius-listener radsec-open-peer", [OWN_CA], gets_in(None)),
    Trial("freeradius-listener radsec-classical", [OWN_CA, REQUIRED],
          lambda bench: gets_in()(bench) or gets_in(most=ssl.TLSVersion.TLSv1_2)(bench),
          tells_versions=True, stacks=NEW),
]
HOME_SERVER_TRIALS = [
    Trial("freeradius radsec-open-peer", ["ca_file = /etc/ssl/certs/ca-certificates.crt"], is_answered("stranger")),
    # Without nonblock, 3.2.7 hangs on about one new connection in three.
    Trial("freeradius tls13-to-home-server", ["ca_file = server-ca.pem"], is_answered(".", "Groups = P-256"),
          lambda bench: all(is_answered()(bench) for _ in range(8)), finding="radsec-classical", tells_versions=True,
          from_stack="3.5", stacks=["trixie", "sid"]),
    Trial("freeradius rsa-key-transport", ["ca_file = server-ca.pem"],
          is_answered(".", "CipherString = kRSA", "MaxProtocol = TLSv1.2"), sig="RSA-2048"),
]
TRIALS = LISTENER_TRIALS + HOME_SERVER_TRIALS


@on_each_stack(LISTENER_TRIALS)
def test_a_change_to_a_listener(trial, on):
    certificates()
    path = CONFIGURATION.resolve()
    path.write_text(freeradius_conf(more=LISTENER.format(lines="\n".join(trial.lines), folder=path.parent)))

    def start(bench):
        bench.trust_stranger_as_public()
        bench.freeradius(path, on=on)

    auditor = Auditor([path], "freeradius", on, trial.tells_versions, only="(RadSec)")
    run_trial(trial, on, auditor, start, proxy_gets_in, TRIALS)


@on_each_stack(HOME_SERVER_TRIALS)
def test_a_change_towards_a_home_server(trial, on):
    certificates(trial.sig)
    path = CONFIGURATION.resolve()
    path.write_text(freeradius_conf(more=HOME_SERVER.format(lines="\n".join(trial.lines), folder=path.parent)))
    file = Editor(path).enter("authorize")
    file.remove("")
    file.add("update control {", "&Proxy-To-Realm := far", "}").save()
    # YOUR-RADSEC-CA.pem is client-ca.pem, so that must vouch for the home server too.
    with open("client-ca.pem", "a") as cas:
        cas.write(pathlib.Path("server-ca.pem").read_text())
    auditor = Auditor([path], "freeradius", on, trial.tells_versions, only="(RadSec)")
    run_trial(trial, on, auditor, lambda bench: bench.trust_stranger_as_public(), is_answered(), TRIALS)
