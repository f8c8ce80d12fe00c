"""audit's changes to FreeRADIUS's RadSec."""
import pathlib
import ssl

from daemons import SECRET, certificates, freeradius_conf
from trials import ACCEPT, Auditor, Trial, access_request, on_each_stack, run_trial
from wire_checks import NEW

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


def proxy_gets_in(bench):
    bench.radsecproxy(PROXY).wait_for("TLS connection to .* up")
    return bench.login(port=1645).accepted


TRIALS = [
    Trial("freeradius radsec-open-peer", ["ca_file = /etc/ssl/certs/ca-certificates.crt", REQUIRED],
          gets_in("stranger")),
    Trial("freeradius-listener radsec-open-peer", [OWN_CA], gets_in(None)),
    Trial("freeradius-listener radsec-classical", [OWN_CA, REQUIRED],
          lambda bench: gets_in()(bench) or gets_in(most=ssl.TLSVersion.TLSv1_2)(bench),
          tells_versions=True, stacks=NEW),
]


@on_each_stack(TRIALS)
def test_a_change_to_a_listener(trial, on):
    certificates()
    path = pathlib.Path("radiusd.conf").resolve()
    path.write_text(freeradius_conf(more=LISTENER.format(lines="\n".join(trial.lines), folder=path.parent)))

    def start(bench):
        bench.trust_stranger_as_public()
        bench.freeradius(path, on=on)

    auditor = Auditor([path], "freeradius", on, trial.tells_versions, only="(RadSec)")
    run_trial(trial, on, auditor, start, proxy_gets_in, TRIALS)
