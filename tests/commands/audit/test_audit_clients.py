"""audit on clients and certificates, held to the real wpa_supplicant where that decides."""
import base64
import pathlib
import plistlib
import random
import ssl

import pytest

import daemons
from audits import (PASSWORD, der, eap_config, eap_module, findings, ids, keyfile, mobileconfig, network, openssl_cnf,
                    by_id, wlan_profile, write)
from support import document, openssl, pqtoll

pytestmark = pytest.mark.long

PUBLIC = "/etc/pki/tls/certs/ca-bundle.crt"
CANNOT = "cannot-authenticate"


@pytest.mark.parametrize("field, value, counts", [
    ("subject_match", "/CN=radius.example.org", False), ("domain_suffix_match", "edu", False),
    ("domain_suffix_match", "AC.UK", False), ("domain_suffix_match", "example.org;org", False),
    ("domain_suffix_match", "github.io", False), ("domain_suffix_match", "example.ac.uk", True),
    ("domain_match", "a.example.org;b.example.org", True), ("altsubject_match", "DNS:radius.example.org", True)])
def test_a_name_check_must_keep_strangers_out(tmp_path, field, value, counts):
    key = field.replace("_", "-").replace("altsubject-match", "altsubject-matches")
    for ca, risk in [(PUBLIC, "no-server-validation"), ("/own-ca.pem", "no-server-name")]:
        for text in network("eap=TTLS", f'ca_cert="{ca}"', f'{field}="{value}"'), keyfile(
                "eap=ttls;", f"ca-cert={ca}", f"{key}={value}"):
            assert (risk in ids(write(tmp_path, "a", text))) != counts


def test_one_public_root_vouches_for_strangers_too(tmp_path):
    roots = sorted(pathlib.Path("/usr/share/ca-certificates/mozilla").glob("*.crt"))
    if not roots:
        pytest.skip("ca-certificates is not installed")
    daemons.certificates(folder=tmp_path)
    for source, is_public in (roots[-1], True), (tmp_path / "server-ca.pem", False):
        ca = write(tmp_path, "ca.pem", source.read_text())
        for text in [network("eap=PEAP", f'ca_cert="{ca}"', 'subject_match="radius.example.org"'),
                     keyfile("eap=peap;", f"ca-cert={ca}"), eap_config(der(ca), name=""),
                     mobileconfig(der(ca), PayloadCertificateAnchorUUID=["CA"]),
                     f"[Security]\nEAP-Method=PEAP\nEAP-PEAP-CACert={ca}\nEAP-PEAP-Phase2-Method=GTC\n"]:
            found = ids(write(tmp_path, "a", text))
            assert ("no-server-validation" in found, "no-server-name" in found) == (is_public, not is_public), text
        named = ids(write(tmp_path, "a", network("eap=PEAP", f'ca_cert="{ca}"', 'domain_match="a.example.org"')))
        assert not named & {"no-server-validation", "no-server-name", "unknown-certificate"}
        assert ("public-client-ca" in ids(write(tmp_path, "a", eap_module(f"ca_file = {ca}")))) == is_public


def test_one_narrow_check_is_enough(tmp_path):
    assert "no-server-validation" not in ids(write(tmp_path, "a", network(
        "eap=TTLS", f'ca_cert="{PUBLIC}"', 'subject_match="a"', 'domain_suffix_match="example.org"')))


@pytest.mark.parametrize("names, counts", [
    ("radius.example.org", True), ("*.example.org", True), ("*", False), ("*.ac.uk", False), ("radius.*.org", False),
    ("radius.example.*", False), ("*example.org", False), ("a.example.org;*.com", False)])
def test_wildcards(tmp_path, names, counts):
    found = ids(write(tmp_path, "a", mobileconfig(b"", TLSTrustedServerNames=names.split(";"))))
    assert ("no-server-validation" in found) != counts and "trust-prompt" not in found
    assert ("no-server-name" in ids(write(tmp_path, "a", wlan_profile(names=names)))) != counts


@pytest.mark.parametrize("names, counts", [
    (r"nps.*\.example\.org", True), (r"^(a|b)\d*\.example\.org$", True), (".*", False), (".*.example.org", False),
    (r".*example\.org", False), (r".*\.edu", False), (r".*\.com|.*\.example\.org", False),
    (r"nps\.example\.org.*", False)])
def test_regular_expressions(tmp_path, names, counts):
    assert ("no-server-name" in ids(write(tmp_path, "a", wlan_profile(names=names)))) != counts


@pytest.mark.parametrize("types", [[25], [21], [43], [13, 25]])
def test_apples_tunnels_stay_on_tls12(tmp_path, types):
    found = findings(write(tmp_path, "a", mobileconfig(b"", AcceptEAPTypes=types, TLSMinimumVersion="1.3",
                                                       TLSMaximumVersion="1.3", OuterIdentity="a")))
    assert by_id(found, "no-pq-key-exchange")["change"] is None
    assert not {"unknown-key-exchange", CANNOT} & {finding["id"] for finding in found}


def test_apples_eap_tls(tmp_path):
    def audit(**eap):
        return document("audit", write(tmp_path, "a", mobileconfig(b"", AcceptEAPTypes=[13], **eap)))
    assert "OCSP" in by_id(audit(TLSMinimumVersion="1.3")["findings"], "no-pq-key-exchange")["locks_out"]
    result = audit(TLSMaximumVersion="1.3")
    assert "OuterIdentity" in by_id(result["findings"], "tls12-fallback")["change"]
    assert "OCSP" in str(result["assumptions"])
    only_tls13 = audit(TLSMaximumVersion="1.3", TLSMinimumVersion="1.3")["findings"]
    assert "OuterIdentity" in by_id(only_tls13, CANNOT)["change"]


@pytest.fixture
def air():
    with daemons.Network() as made:
        yield made


def serve(air, *words):
    """hostapd with every version of TLS, so that the client alone decides."""
    daemons.certificates(*words)
    server = air.hostapd(daemons.hostapd_server_conf(
        "tls_flags=[ENABLE-TLSv1.3][ENABLE-TLSv1.0][ENABLE-TLSv1.1]", "openssl_ciphers=DEFAULT@SECLEVEL=0",
        "pac_opaque_encr_key=" + "01" * 16, "eap_fast_a_id=" + "02" * 16, "eap_fast_a_id_info=a",
        users="* TLS,PEAP,TTLS,FAST"))
    assert server.started, server.log


def both(air, text, on="3.5", cnf=()):
    """What wpa_supplicant does, and what audit says."""
    paths = [write(pathlib.Path(), "wpa.conf", text), write(pathlib.Path(), "openssl.cnf", openssl_cnf(*cnf))]
    found = findings(*paths, "--openssl", on)
    # After some failures of its own, eapol_test waits for its time to run out.
    timeout_s = 2 if CANNOT in {finding["id"] for finding in found} else 60
    return air.eapol_test(paths[0], on=on, openssl_conf=paths[1], timeout_s=timeout_s), found


@pytest.mark.parametrize("on", daemons.OPENSSLS)
def test_versions_agree_with_wpa_supplicant(air, on):
    serve(air, "RSA-2048")
    chance, seen = random.Random(13), set()
    for _ in range(30):
        flags = [f"tls_disable_tlsv1_{minor}={chance.choice('001' if minor == 3 else '0111')}"
                 for minor in range(4) if chance.random() < (0.8 if minor == 3 else 0.5)]
        method = chance.choice(["TLS", "PEAP", "TTLS"])
        cnf = chance.choice([[], [], ["MinProtocol = TLSv1.3"], ["MinProtocol = TLSv1.2"]])
        text = daemons.supplicant_conf(method, f'phase1="{" ".join(flags)}"')
        login, found = both(air, text, on, cnf)
        names = {finding["id"] for finding in found}
        assert (CANNOT in names) != login.accepted, text
        assert not login.accepted or ("no-pq-key-exchange" in names) == (login.version != "1.3"), text
        if "no-pq-key-exchange" in names:
            change = by_id(found, "no-pq-key-exchange")["change"]
            mended, _ = both(air, daemons.supplicant_conf(method, change), on, cnf)
            assert mended.accepted and mended.version == "1.3", text
        seen.add(login.version)
    assert {"1.2", "1.3"} <= seen and seen & {"1.0", "1.1"}


def test_min_protocol_does_not_bind_wpa_supplicant(air):
    daemons.certificates()
    assert air.hostapd(daemons.hostapd_server_conf()).started
    login, found = both(air, daemons.supplicant_conf("TTLS", daemons.TLS13), cnf=["MinProtocol = TLSv1.3"])
    assert login.accepted and login.version == "1.2" and by_id(found, "tls12-fallback")["change"] == daemons.TLS13_ONLY


def test_settings_that_fail_with_every_server(air):
    serve(air)
    outcomes = []
    for method, line in [*(("PEAP", line) for line in [
            'domain_match=""', 'domain_suffix_match=".test"', 'domain_match="a, radius.test"',
            "domain_match=radius.test", 'domain_match="a;radius.test"', 'domain_match = "radius.test"',
            'domain_match= "radius.test"', "domain_match=NULL", "domain_match=" + b"radius.test".hex(),
            'altsubject_match="radius.test"', 'altsubject_match="DNS:radius.test"', 'ca_cert=""', "ocsp=3", "eap=peap",
            'openssl_ciphers="NONE-SUCH"', 'phase2="auth=PAP"', 'phase2="auth=GTC"', 'phase2="auth=MSCHAPv2"',
            'phase2="auth=EAP-MSCHAPV2"', 'phase2="auth=NONE"', 'ca-cert="a"', 'domain_sufix_match="test"',
            'Identity="a"', 'domain_match2="a"', 'private_key2_passwd="a"']),
            *(("TTLS", f'phase2="{inner}"') for inner in ["auth=PAP", "auth=GTC", "autheap=GTC", "autheap=PAP",
                                                          "auth=PAP autheap=GTC", "autheap=EAP-GTC"])]:
        login, found = both(air, daemons.supplicant_conf(method, line))
        assert (CANNOT in {finding["id"] for finding in found}) != login.accepted, line
        outcomes.append(login.accepted)
    assert outcomes.count(True) == 9


def test_fast_and_suite_b_stay_on_tls12(air):
    serve(air, "RSA-3072")
    for method, flag in ("FAST", "fast_provisioning=2"), ("TLS", "tls_suiteb=1"):
        def attempt(phase1):
            return both(air, daemons.supplicant_conf(method, phase1.replace('="', f'="{flag} '), 'pac_file="blob://a"'))
        login, found = attempt('phase1=""')
        change = by_id(found, "no-pq-key-exchange")["change"]
        assert login.accepted and login.version == "1.2" and (change is None) == (method == "FAST")
        assert not change or both(air, daemons.supplicant_conf(method, change))[0].group == "X25519MLKEM768"
        for phase1, risk in (daemons.TLS13, "unknown-setting"), (daemons.TLS13_ONLY, CANNOT):
            login, found = attempt(phase1)
            assert not login.accepted and by_id(found, risk) and by_id(found, "no-pq-key-exchange")


@pytest.mark.parametrize("leaf", ["ML-DSA-44", "ECDSA-P256"])
def test_ml_dsa_without_tls13(air, leaf):
    serve(air, leaf, "--ca-sig", "ML-DSA-44")
    login, found = both(air, daemons.supplicant_conf("TLS"))
    assert login.accepted == (leaf == "ECDSA-P256") == (CANNOT not in {finding["id"] for finding in found})
    login, found = both(air, daemons.supplicant_conf("PEAP"))
    assert login.accepted == (leaf == "ECDSA-P256")
    assert "cannot authenticate" in by_id(found, "unknown-certificate")["detail"]
    login, found = both(air, daemons.supplicant_conf("TLS", daemons.TLS13))
    assert login.accepted and not {CANNOT, "unknown-certificate"} & {finding["id"] for finding in found}


@pytest.mark.parametrize("last, name", [(32, "ML-DSA-44"), (34, "ML-DSA-87"), (46, "SLH-DSA-SHAKE-256f")])
def test_prehashed_signatures_are_post_quantum_but_not_for_tls(tmp_path, last, name):
    daemons.certificates("ML-DSA-44", folder="pki")
    arc = bytes.fromhex("6086480165030403")
    changed = der(tmp_path / "pki/server-ca.pem").replace(arc + b"\x11", arc + bytes([last]))
    found = findings(write(tmp_path, "a", changed))
    assert [finding["id"] for finding in found] == [CANNOT]
    assert name in found[0]["detail"] and "no TLS signature scheme" in found[0]["detail"]


@pytest.mark.parametrize("start, end, said", [("20200101000000Z", "20210203000000Z", "expired on 2021-02-03"),
                                              ("20900203000000Z", "20910101000000Z", "not valid before 2090-02-03")])
def test_certificates_outside_their_validity(tmp_path, start, end, said):
    openssl("req", "-x509", "-newkey", "ed25519", "-noenc", "-subj", "/CN=a", "-keyout", "key", "-out", "ca.pem",
            "-not_before", start, "-not_after", end)
    ca = der(tmp_path / "ca.pem")
    write(tmp_path, "a", network("eap=PEAP", 'ca_cert="ca.pem"'))
    for path in "ca.pem", "a", write(tmp_path, "b", eap_config(ca)):
        assert said in by_id(findings(path), "certificate-expired")["detail"]
    write(tmp_path, "ca.pem", "".join(ssl.DER_cert_to_PEM_cert(ca[:-1] + bytes([i])) for i in range(60)))
    assert "certificate-expired" not in ids("a")


@pytest.fixture
def p12(tmp_path):
    daemons.certificates(folder="pki")
    openssl("pkcs12", "-export", "-in", "pki/client.pem", "-inkey", "pki/client.key", "-passout", f"pass:{PASSWORD}",
            "-out", "user.p12")
    return (tmp_path / "user.p12").read_bytes()


def test_pkcs12_with_the_users_password(tmp_path, p12):
    write(tmp_path, "keys/user.p12", p12)
    profile = write(tmp_path, "wpa", network("eap=TLS", 'private_key="user.p12"'))
    for path in "keys", profile:
        assert "--key-password-file" in by_id(findings(path), "unknown-certificate")["detail"]
        assert "classical-client-key" in ids(path, "--key-password-file", write(tmp_path, "right", PASSWORD + "\n"))
        wrong = pqtoll("audit", path, "--key-password-file", write(tmp_path, "wrong", "other"),
                       status=2)
        assert "user.p12 does not open: the password is wrong" in wrong.stderr


@pytest.mark.parametrize("password", [PASSWORD, PASSWORD + "!"])
def test_pkcs12_with_the_configurations_password(tmp_path, p12, password):
    apple = plistlib.dumps({"PayloadContent": [
        {"EAPClientConfiguration": {"AcceptEAPTypes": [13]}, "PayloadCertificateUUID": "a"},
        {"PayloadUUID": "a", "PayloadContent": p12, "Password": password}]})
    own = f"<ClientCertificate>{base64.b64encode(p12).decode()}</ClientCertificate><Passphrase>{password}</Passphrase>"
    for text in [network("eap=TLS", 'private_key="user.p12"', f'private_key_passwd="{password}"'), apple,
                 keyfile("eap=tls;", "client-cert=user.p12", "private-key=user.p12",
                         f"private-key-password={password}"),
                 eap_config(b"").replace("<Password>", own + "<Password>")]:
        assert ids(write(tmp_path, "a", text)) & {"classical-client-key", CANNOT} == {
            "classical-client-key" if password == PASSWORD else CANNOT}


def test_the_text_says_whom_a_change_locks_out(tmp_path):
    path = write(tmp_path, "a", network("eap=PEAP"))
    finding, text = by_id(findings(path), "no-server-validation"), " ".join(pqtoll("audit", path).stdout.split())
    assert f"Locks out: {finding['locks_out']} To go back: {finding['undo']}" in text
