"""audit's changes to FreeRADIUS, made in a small configuration and in the package's own folder."""
import pathlib

import pytest

from changes import NEW_SECRET, Editor
from daemons import (SECRET, TLS13, certificates, freeradius_conf, stock_freeradius)
from trials import (ACCEPT, STRANGER, Auditor, Trial, access_request, on_each_stack, run_trial)
from wire_checks import (NEW, WORDS, bare, gets_in_classically, gets_in_on_rsa, gets_in_on_tls12, has_hybrid,
                         lacks_hybrid, lacks_tls13, lets_good_clients_in, resumes, takes_secret)

pytestmark = pytest.mark.long

MAX13 = 'tls_max_version = "1.3"'
UNREQUIRED = "client: require_message_authenticator = no"
REQUIRING = ("trixie", "sid")


def tunnels_work(bench):
    inner = [("PEAP", "auth=MSCHAPV2"), ("TTLS", "auth=PAP"), ("TTLS", "auth=MSCHAPV2"), ("TTLS", "autheap=MSCHAPV2")]
    return all(bench.login(method, f'phase2="{phase2}"').accepted for method, phase2 in inner) and (
        not bench.login("PEAP", 'password="wrong"').accepted and bench.login().accepted)


def bare_password(bench):
    return bare("MSCHAPV2")(bench) or bare("GTC")(bench)


def takes_unsigned(bench):
    return bench.accepts(access_request(signed=False), bench.patience_s)


def takes_signed(bench):
    return bench.accepts(access_request()) and bench.login().accepted


def proxies(signed):
    def check(bench):
        with bench.answering(11812, ACCEPT, signed):
            return bench.accepts(access_request(user="bob@far.test"), 60 if signed else bench.patience_s)
    return check


HOME_SERVER = f"""home_server far {{
    type = auth
    ipaddr = 127.0.0.1
    port = 11812
    secret = {SECRET}
    require_message_authenticator = no
}}
home_server_pool far {{
    home_server = far
}}
realm far.test {{
    auth_pool = far
}}"""
REALM = f"realm far.test {{\n    authhost = 127.0.0.1:11812\n    secret = {SECRET}\n}}"

TRIALS = [
    Trial("freeradius no-pq-key-exchange", [], lacks_tls13),
    Trial("freeradius tls12-fallback", [MAX13], gets_in_on_tls12),
    Trial("freeradius default-groups", [MAX13, "-ecdh_curve"], lambda bench: bench.login("TLS", TLS13).group == "P-256",
          lambda bench: has_hybrid(bench) == (bench.on != "3.0") and bench.login("PEAP").accepted,
          finding="classical-key-exchange"),
    Trial("freeradius default-groups", ['ecdh_curve = "secp384r1"'],
          lambda bench: bench.login("TLS", TLS13).group == "P-384", finding="classical-key-exchange",
          tells_versions=True, stacks=["3.0"], remains=True),
    Trial("freeradius classical-key-exchange", [MAX13, 'ecdh_curve = "secp384r1"'], lacks_hybrid,
          lambda bench: bench.login("PEAP", TLS13, on="3.0").accepted, tells_versions=True, stacks=NEW),
    Trial("freeradius classical-fallback", [MAX13, 'ecdh_curve = "X25519MLKEM768:P-256"'], gets_in_classically,
          sig="RSA-2048", tells_versions=True, stacks=NEW),
    Trial("freeradius no-suite-b", [MAX13, 'ecdh_curve = ""', 'cipher_list = "SUITEB192"'], lacks_hybrid,
          finding="classical-key-exchange", sig="ECDSA-P384", stacks=NEW),
    *[Trial("freeradius rsa-key-transport", [line], gets_in_on_rsa, lambda bench: bench.login("PEAP").accepted,
            sig="RSA-2048")
      for line in ["-cipher_list", 'cipher_list = "HIGH@SECLEVEL=1"', 'cipher_list = "AES256-SHA"']],
    Trial("freeradius classical-resumption", ["cache: enable = yes", 'cache: name = "eap"', "cache: persist_dir = ."],
          resumes),
    Trial("freeradius eap-md5", ["eap+ md5", "eap: default_eap_type = md5", "ttls: default_eap_type = md5"],
          bare("MD5"), tunnels_work),
    Trial("freeradius classical-password-exchange", ["eap+ pwd", "pwd: group = 19", "pwd: server_id = radius.test",
                                                     "eap: default_eap_type = pwd"],
          lambda bench: bench.login("PWD", timeout_s=10).method == "PWD", tunnels_work),
    Trial("freeradius second-eap-instance", ["eap+ gtc"], bare_password,
          lambda bench: tunnels_work(bench) and bench.login("PEAP", 'phase2="auth=GTC"').accepted,
          finding="password-without-tunnel"),
    Trial("freeradius second-eap-instance", ["eap+ gtc", "eap- mschapv2", "peap: default_eap_type = gtc"], bare("GTC"),
          lambda bench: all(bench.login(method, f'phase2="{inner}=GTC"').accepted
                            for method, inner in [("PEAP", "auth"), ("TTLS", "autheap")]),
          finding="password-without-tunnel"),
    # These releases no longer have LEAP, and say so.
    Trial("freeradius leap", ["eap+ leap"], lambda bench: "method 'leap'" in bench.daemons[0].log, tunnels_work),
    Trial("freeradius password-without-tunnel", ["eap: default_eap_type = mschapv2"], bare_password, tunnels_work),
    *[Trial("freeradius public-client-ca", lines, lambda bench: bench.login("TLS", *STRANGER).accepted)
      for lines in (["ca_file = /etc/ssl/certs/ca-certificates.crt"], ["-ca_file", "ca_path = /etc/ssl/certs"])],
    *[Trial("freeradius guessable-secret", [f"client: secret = {secret}"], takes_secret(secret),
            lambda bench: bench.login(secret=NEW_SECRET).accepted, finding=finding)
      for finding, secret in WORDS.items()],
    Trial("freeradius no-message-authenticator", [UNREQUIRED], takes_unsigned, takes_signed),
    Trial("freeradius upgrade-for-message-authenticator", [], proxies(False), proxies(True), stacks=REQUIRING,
          finding="no-message-authenticator", options=dict(proxy=HOME_SERVER)),
    Trial("freeradius realm-message-authenticator", [], proxies(False), proxies(True), stacks=REQUIRING,
          finding="no-message-authenticator", options=dict(proxy=REALM)),
]


def set_up(base, on, lines, proxy=None):
    """A line sets something in tls-config, or after "SECTION:" there; -NAME removes a setting; "eap+ NAME" adds a
    method, and "eap- NAME" removes one."""
    if base == "stock":
        folder = stock_freeradius(on=on)
        eap, clients = folder / "mods-enabled/eap", folder / "clients.conf"
        clients.write_text(clients.read_text().replace("testing123", SECRET))
        (folder / "proxy.conf").write_text(proxy or "")
    else:
        folder = pathlib.Path("raddb").resolve()
        folder.mkdir()
        eap = clients = folder / "radiusd.conf"
        eap.write_text(freeradius_conf("cache {", "}"))
    for line in lines:
        section, colon, setting = line.partition(": ")
        file = Editor(clients if section == "client" else eap)
        if line.startswith("eap+ "):
            if not file.enter("eap").children(line[5:]):
                file.add(line[5:] + " {", "}")
        elif line.startswith(("-", "eap- ")):
            file.enter("tls-config" if line[0] == "-" else "eap").remove(line.split("-")[1].strip())
        else:
            file.enter(section if colon else "tls-config").set(setting if colon else line)
        file.save()
    return folder


@pytest.mark.parametrize("base", ["small", pytest.param("stock", marks=pytest.mark.slow)])
@on_each_stack(TRIALS)
def test_a_change_to_the_server(trial, on, base):
    if base == "small" and "proxy" in trial.options:
        pytest.skip("the small server does not proxy")
    certificates(trial.sig)
    folder = set_up(base, on, trial.lines, **trial.options)

    def start(bench):
        if trial.finding == "public-client-ca":
            bench.trust_stranger_as_public()
        bench.freeradius(folder, *(["-X"] if trial.finding == "leap" else []), on=bench.on)

    auditor = Auditor([folder], "freeradius", on, trial.tells_versions)
    run_trial(trial, on, auditor, start, lets_good_clients_in, TRIALS)
