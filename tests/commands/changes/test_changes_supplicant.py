"""audit's changes to wpa_supplicant's file. eapol_test, which reads it with the same code, logs in to hostapd."""
import pathlib
import re

import pytest

from daemons import OPENSSLS, PASSWORD, TLS13, USER, certificates, hostapd_server_conf, supplicant_conf
from support import openssl
from trials import Auditor, Bench, Trial, is_row, on_each_stack, run_trial
from wire_checks import NEW

pytestmark = pytest.mark.long

PROFILE = pathlib.Path("wpa_supplicant.conf")
WITH13 = "tls_flags=[ENABLE-TLSv1.3]"
FAST = ["pac_opaque_encr_key=" + "01" * 16, "eap_fast_a_id=" + "02" * 16, "eap_fast_a_id_info=test",
        "dh_file=dh.pem", "openssl_ciphers=ALL:@SECLEVEL=0"]
OTHER_CA = ["server_cert=stranger/server.pem", "private_key=stranger/server.key"]
OTHER_NAME = ["server_cert=other/server.pem", "private_key=other/server.key"]


def login(bench, *lines, words=(), users="* TLS,PEAP,TTLS"):
    """With a server of its own."""
    server = bench.hostapd(hostapd_server_conf(WITH13, *lines, users=users))
    pathlib.Path("pac").unlink(missing_ok=True)
    result = bench.eapol_test(PROFILE, *words, on=bench.on)
    print(result, result.log[-1500:])
    server.stop()
    return result


def read_profile(bench):
    """wpa_supplicant itself must start with it too."""
    bench.wire()
    bench.start("wpa_supplicant", "-d", "-Dwired", "-ista0", "-c", PROFILE, ready="Added interface", on=bench.on).stop()


def works(bench):
    return login(bench).accepted


def trusts(*rogue):
    return lambda bench: login(bench, *rogue).accepted


def runs(method):
    return lambda bench: login(bench, words=["-n"], users=f'"{USER}" {method} "{PASSWORD}"').accepted


def asks_for_leap(bench):
    """No server here has LEAP, but the client names it in its Nak."""
    return "11" in "".join(re.findall(r"EAP: allowed methods - hexdump\S+(.*)", login(bench, users="* TTLS").log))


def provisions(mode):
    """With 1 the server provisions anonymously, and with 2 under its certificate."""
    def check(bench):
        openssl("genpkey", "-genparam", "-algorithm", "DH", "-pkeyopt", "group:ffdhe2048", "-out", "dh.pem")
        return "Wrote 1 PAC" in login(bench, *FAST, f"eap_fast_prov={mode}", users="* FAST").log
    return check


def lacks_hybrid(bench):
    return login(bench).group != "X25519MLKEM768"


def is_rsa(bench):
    return login(bench, "openssl_ciphers=kRSA").accepted


def accepts_tkip(bench):
    """A wire has no cipher to look at: this is what the client made of its file."""
    return int(re.findall(r"pairwise: 0x(\w+)", login(bench).log)[-1], 16) & 8


def case(row, method, lines, is_weak, works=None, trust=None, **more):
    options = dict(method=method) if trust is None else dict(method=method, trust=trust)
    return Trial(f"wpa_supplicant {row}", lines, is_weak, works, options=options, **more)


TRIALS = [
    case("no-server-validation", "PEAP", [], trusts(*OTHER_CA), trust=[]),
    case("no-server-validation", "PEAP", ['ca_path="/etc/ssl/certs"'], trusts(*OTHER_CA), trust=[]),
    case("no-server-validation", "PEAP", ['subject_match="radius.test"'], trusts(*OTHER_CA),
         trust=['ca_cert="/etc/ssl/certs/ca-certificates.crt"']),
    case("no-server-validation", "TTLS", ['phase2="auth=PAP"'], trusts(*OTHER_CA), trust=[],
         finding="password-open-to-rogue"),
    case("no-server-name", "PEAP", [], trusts(*OTHER_NAME), trust=['ca_cert="public/ca-certificates.crt"']),
    case("anonymous-provisioning", "FAST", ['phase1="fast_provisioning=1"', 'pac_file="pac"', 'phase2="auth=MSCHAPV2"'],
         provisions(1), provisions(2), trust=[], finding="no-server-validation", sig="RSA-2048",
         from_stack="3.5"),
    case("eap-md5", "MD5", [], runs("MD5"), trust=[]),
    case("leap", "LEAP", [], asks_for_leap, trust=[]),
    case("password-without-tunnel", "MSCHAPV2", [], runs("MSCHAPV2"), trust=[]),
    case("classical-password-exchange", "PWD", [], runs("PWD"), trust=[]),
    case("password-in-classical-tunnel", "PEAP", ['phase2="auth=MSCHAPV2"'],
         lambda bench: login(bench, users="* PEAP").accepted),
    case("no-pq-key-exchange", "PEAP", ['phase1="peaplabel=0 tls_disable_tlsv1_3=1"'],
         lambda bench: login(bench).version == "1.2"),
    case("tls12-fallback", "TLS", [TLS13], trusts("tls_flags=[DISABLE-TLSv1.3]")),
    case("rsa-key-transport", "PEAP", [], is_rsa, sig="RSA-2048"),
    case("rsa-key-transport", "PEAP", ['openssl_ciphers="AES256-SHA"'], is_rsa, sig="RSA-2048"),
    case("no-suite-b", "TLS", [TLS13, 'openssl_ciphers="SUITEB192"'], lacks_hybrid,
         finding="classical-key-exchange", sig="ECDSA-P384", stacks=NEW),
    case("classical-key-exchange", "TLS", ['phase1="tls_suiteb=1 tls_disable_tlsv1_3=0"'],
         lacks_hybrid, sig="RSA-3072", stacks=NEW),
    case("classical-resumption", "TLS", [],
         lambda bench: login(bench, "tls_session_lifetime=60", words=["-r1"]).resumed),
    case("broken-wifi-cipher", "TLS", ["key_mgmt=WPA-EAP", 'ssid="campus"', "pairwise=TKIP"], accepts_tkip),
]
CRED_ROWS = ["wpa_supplicant-cred no-server-validation", "wpa_supplicant-cred no-server-name"]


@on_each_stack(TRIALS)
def test_a_change_to_a_network(trial, on):
    certificates(trial.sig)
    options = dict(trial.options)
    PROFILE.write_text(supplicant_conf(options.pop("method"), *trial.lines, **options))

    def start(bench):
        bench.trust_stranger_as_public()
        if on != "sid":
            read_profile(bench)

    run_trial(trial, on, Auditor([PROFILE], None, on, trial.tells_versions), start, works, TRIALS)


@pytest.mark.parametrize("on", OPENSSLS)
def test_tls13_locks_peap_version_0_out_of_hostapd_as_the_change_says(on):
    certificates()
    PROFILE.write_text(supplicant_conf("PEAP", 'phase1="peapver=0"'))
    auditor = Auditor([PROFILE], None, on, False)
    assert "peapver=0" in auditor.findings("no-pq-key-exchange")[0]["locks_out"]
    with Bench(on, is_changed=False) as bench:
        assert works(bench)
        auditor.follow("no-pq-key-exchange")
        assert not works(bench)


@pytest.mark.parametrize("on", OPENSSLS)
@pytest.mark.parametrize("row", CRED_ROWS)
def test_a_change_to_a_credential(row, on):
    """A credential is used only on a Passpoint radio. There it becomes a network with the same lines."""
    certificates()
    trust = 'ca_cert="public/ca-certificates.crt"' if row.endswith("name") else ""
    PROFILE.write_text(f'cred={{\nrealm="test"\nusername="{USER}"\npassword="{PASSWORD}"\n{trust}\n}}\n')

    def logs_in(*rogue):
        lines = re.findall("(?m)^(?:ca_cert|domain_suffix_match)=.*", PROFILE.read_text())
        with Bench(on, is_changed=False) as bench:
            bench.trust_stranger_as_public()
            read_profile(bench)
            bench.hostapd(hostapd_server_conf(*rogue))
            return bench.eapol_test(supplicant_conf("PEAP", trust=lines), on=on).accepted

    assert logs_in(*OTHER_NAME)
    [change] = Auditor([PROFILE], None, on, False).follow(row.split()[1])
    assert is_row(change, row) and logs_in() and not logs_in(*OTHER_NAME)
