"""Generated configurations on the real daemons. audit, probe and eapol_test's log must give one answer.
PQTOLL_TEST_SEEDS=FIRST:END runs other seeds than the usual ones."""
import json
import os
import pathlib
import random

import pytest

import daemons as d
from audits import ids, write

pytestmark = pytest.mark.long

SEEDS = range(*map(int, os.environ.get("PQTOLL_TEST_SEEDS", "0:24").split(":")))
CLASSICAL = "X25519:P-256:P-384:P-521:X448:ffdhe2048:ffdhe3072"
POST_QUANTUM = "X25519MLKEM768:SecP256r1MLKEM768:MLKEM768:MLKEM1024"
KEYS = ["RSA-2048", "RSA-2048", "ECDSA-P256", "ECDSA-P384", "ML-DSA-44"]
GROUPS = ["P-256", "secp384r1", "X25519:prime256v1", "X25519MLKEM768", "X25519MLKEM768:P-256", "MLKEM1024", "p-256",
          "P-256:prime256v1", "?X25519MLKEM768:X25519", "?nothing:MLKEM768", "X25519MLKEM786", "ML-KEM-768:P-384",
          "p384_mlkem768", "DEFAULT:-X25519MLKEM768", "*x25519mlkem768/P-384", "ffdhe2048", "P-256,P-384", "?nothing"]
CIPHERS = ["DEFAULT", "HIGH:!kRSA", "kRSA", "ECDHE+ECDSA", "ECDHE+aRSA", "AES128-SHA", "SUITEB128", "SUITEB128ONLY",
           "SUITEB192", "DEFAULT@SECLEVEL=0", "TLS_AES_256_GCM_SHA384", "NOTHING"]
SIGNATURES = ["RSA+SHA256", "rsa_pss_rsae_sha256:ECDSA+SHA256", "ECDSA+SHA384", "mldsa44:ecdsa_secp256r1_sha256"]
VERSIONS = ["1.1", "1.2", "1.2", "1.3", "1.3"]
TLS_FINDINGS = {"no-pq-key-exchange", "tls12-fallback", "classical-key-exchange", "classical-fallback",
                "rsa-key-transport"}
BARE = "password-without-tunnel"


def some(rng, *options):
    """Each option is a chance, a line with {} and the values for it."""
    return [line.format(rng.choice(values)) for chance, line, values in options if rng.random() < chance]


def generate_openssl(rng):
    lines = some(rng, (.5, "Groups = {}", GROUPS), (.2, "CipherString = {}", CIPHERS),
                 (.25, "MinProtocol = {}", ["TLSv1.2", "TLSv1.3", "1.3"]), (.1, "MaxProtocol = {}", ["TLSv1.2"]),
                 (.1, "Protocol = {}", ["-TLSv1.3", "-ALL, TLSv1.3", "ALL,-TLSv1.2"]),
                 (.1, "SignatureAlgorithms = {}", SIGNATURES), (.04, "{}", ["Grups = P-256", "Ciphersuites ="]))
    lines += some(rng, (.08, "[main]\nproviders = providers\n[providers]\n{} = on\n[on]\nactivate = 1",
                        ["base", "default"]))
    return "".join(some(rng, (.15, "config_diagnostics = {}\n", [0, 1, 1]))) + d.openssl_cnf(*lines)


def generate_freeradius(rng):
    lines = some(rng, (.85, 'tls_max_version = "{}"', VERSIONS + ["1.3"] * 8), (.4, "tls_min_version = {}", VERSIONS),
                 (.85, 'ecdh_curve = "{}"', GROUPS + [""] * 24), (.3, 'cipher_list = "{}"', CIPHERS),
                 (.08, 'sigalgs_list = "{}"', SIGNATURES), (.03, "{} = yes", ["disable_tlsv1", "disable_tlsv1_2"]))
    text = d.freeradius_conf(*lines, default=rng.choice(["tls", "ttls", "peap"] * 9 + ["md5"]))
    return text if rng.random() < .5 else text.replace("mschapv2 {\n        }", "")


def generate_hostapd(rng):
    flags = some(rng, (.8, "[{}-TLSv1.3]", ["ENABLE"] * 9 + ["DISABLE"]), (.15, "[ENABLE-TLSv1.{}]", [0, 2]),
                 (.3, "{}", ["[DISABLE-TLSv1.0][DISABLE-TLSv1.1][DISABLE-TLSv1.2]"]),
                 (.08, "{}", ["[SUITEB]", "[SUITEB-NO-ECDH]"]))
    lines = some(rng, (.35, "openssl_ecdh_curves={}", GROUPS), (.3, "openssl_ciphers={}", CIPHERS),
                 (.03, "radius_require_message_authenticator={}", [1]))
    users = rng.choice(["* TTLS", f'* TTLS,MSCHAPV2 "{d.PASSWORD}"'])
    return d.hostapd_server_conf("tls_flags=" + "".join(flags), *lines, users=users)


def gets_in(network, *lines, groups=f"{POST_QUANTUM}:{CLASSICAL}"):
    client = d.supplicant_conf("TTLS", 'phase2="auth=PAP"', 'anonymous_identity="anonymous"', *lines)
    return network.eapol_test(client, openssl_conf=d.openssl_cnf(f"Groups = {groups}")).accepted


def observe(network):
    """The findings that log-ins prove; None where none with TLS succeeds."""
    def gets_in_before_tls13(ciphers):
        return any(gets_in(network, f'phase1="{flags}"', f'openssl_ciphers="{ciphers}@SECLEVEL=0"')
                   for flags in ["tls_disable_tlsv1_0=0", "tls_disable_tlsv1_0=0 tls_disable_tlsv1_2=1"])
    has_safe, has_classical = (gets_in(network, d.TLS13_ONLY, groups=groups) for groups in [POST_QUANTUM, CLASSICAL])
    has_rsa = gets_in_before_tls13("kRSA")
    has_tls13, has_older = has_safe or has_classical, has_rsa or gets_in_before_tls13("DEFAULT")
    if not has_tls13 and not has_older:
        return None
    facts = {"no-pq-key-exchange": not has_tls13, "tls12-fallback": has_tls13 and has_older,
             "classical-key-exchange": has_classical and not has_safe, "classical-fallback": has_classical and has_safe,
             "rsa-key-transport": has_rsa,
             BARE: network.eapol_test(d.supplicant_conf("MSCHAPV2"), "-n").accepted}
    return {name for name, holds in facts.items() if holds}


def comparable(found):
    """Without TLS 1.3 no log-in tells one list of groups from another."""
    found = found & (TLS_FINDINGS | {BARE})
    return found - {"classical-key-exchange"} if "no-pq-key-exchange" in found else found


@pytest.mark.parametrize("on", d.OPENSSLS + d.RELEASES)
@pytest.mark.parametrize("seed", SEEDS)
def test_audit_probe_and_the_wire_agree(tmp_path, monkeypatch, seed, on):
    monkeypatch.chdir(tmp_path)
    rng = random.Random(seed)
    program, generate = [("freeradius", generate_freeradius), ("hostapd", generate_hostapd)][seed % 2]
    key = rng.choice(KEYS)
    d.certificates(key)
    files = [write(pathlib.Path.cwd(), name, text)
             for name, text in [("server.conf", generate(rng)), ("openssl.cnf", generate_openssl(rng))]]
    found = ids(*files, "--server", f"{program}-{d.stack(on).version(program)}", "--openssl", d.stack(on).openssl)
    with d.Network() as network:
        daemon = getattr(network, program)(files[0], on=on, openssl_conf=files[1])
        seen = observe(network) if daemon.started else None
        story = f"{key}, started: {daemon.started}\n" + "".join(file.read_text() for file in files)
        assert ("cannot-authenticate" in found) == (seen is None), story
        if seen is None:
            return
        assert comparable(found) == seen, story
        probed = json.loads(network.probe("--json", "--method", "ttls-pap"))["findings"]
        assert comparable({finding["id"] for finding in probed}) == seen, story
    # With no version given, nothing that this one does may go unsaid. A finding on one version stands for another
    # that loses the same keys on the next.
    unsure = ids(*files)
    if "classical-key-exchange" in seen and "classical-fallback" in unsure:
        unsure.add("classical-key-exchange")
    if "classical-key-exchange" in unsure:
        unsure.add("no-pq-key-exchange")
    assert seen <= unsure or "cannot-authenticate" in unsure, story
