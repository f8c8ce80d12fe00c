"""audit on what FreeRADIUS, hostapd and OpenSSL would do, release by release."""
import json
import os
import pathlib
import shlex
import subprocess

import pytest

import daemons as d
from audits import SECRET, TLS13_ONLY, eap_module, findings, ids, network, openssl_cnf, by_id, write
from support import PQTOLL, document, refusal, shared

CANNOT = "cannot-authenticate"
BARE = "password-without-tunnel"
OPEN = "no-message-authenticator"
REQUIRE = "require_message_authenticator"
TLS13 = ["tls_min_version = 1.3", "tls_max_version = 1.3"]
HYBRID = "Groups = X25519MLKEM768"
KEY_EXCHANGE = {CANNOT, "no-pq-key-exchange", "classical-key-exchange", "classical-fallback", "tls12-fallback",
                "unknown-key-exchange"}


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def put(name, text):
    return write(pathlib.Path.cwd(), name, text)


def server(*lines, key="ML-DSA-44", methods=("tls",), name="eap"):
    d.certificates(key, folder="pki")
    return put(name, eap_module(*lines, f"certificate_file = {os.getcwd()}/pki/server.pem", methods=methods))


def key_exchange(*words):
    return ids(*words) & KEY_EXCHANGE


@pytest.mark.parametrize("words, cause", [
    (["--server", "freeradious-3.2.1"], "freeradius"), (["--server", "freeradius-4.0"], "3.2.1"),
    (["--server", "hostapd-new"], "2.10"), (["--openssl", "three"], "3.5.0"), (["--openssl", "3.x"], "3.5.0")])
def test_an_unknown_release_is_refused(words, cause):
    assert cause in refusal("audit", server(), *words)


def test_a_list_of_groups_is_trusted_only_on_an_openssl_that_has_them():
    files = server(*TLS13, 'ecdh_curve = ""', key="ECDSA-P256"), put("openssl.cnf", openssl_cnf(HYBRID))
    assert key_exchange(*files, "--openssl", "3.5.1") == set()
    assert "drops this whole list" in by_id(findings(*files, "--openssl", "3.0"), "classical-key-exchange")["detail"]
    assert "before 3.5; --openssl" in by_id(findings(*files), "classical-key-exchange")["detail"]


@pytest.mark.parametrize("key, curve", [("ML-DSA-44", '""'), ("ECDSA-P256", "X25519MLKEM768")])
def test_what_runs_only_on_a_new_openssl_is_judged_there(key, curve):
    files = server(*TLS13, f"ecdh_curve = {curve}", key=key), put("openssl.cnf", openssl_cnf(HYBRID))
    assert key_exchange(*files) == set() and "3.5 or later" in document("audit", *files)["assumptions"][0]
    assert CANNOT in ids(*files, "--openssl", "3.0") & ids(*files, "--openssl", "3.4")


@pytest.mark.parametrize("words, has_ml_kem", [
    ([], False), (["--openssl", "3.0"], False), (["--openssl", "3.5"], True)])
def test_ml_kem_is_advised_only_where_it_cannot_stop_the_daemon(words, has_ml_kem):
    server(*TLS13, "ecdh_curve = P-256", key="ECDSA-P256", name="a/eap")
    server(*TLS13, 'ecdh_curve = ""', key="ECDSA-P256", name="a/other")
    put("a/hostapd.conf", "eap_server=1\nserver_cert=../pki/server.pem\nopenssl_ecdh_curves=P-256\n")
    put("a/openssl.cnf", openssl_cnf())
    lines = [line for finding in findings("a", *words) for line in (finding["change"] or "").splitlines()
             if line.startswith(("ecdh_curve", "openssl_ecdh_curves"))]
    assert lines and all(("MLKEM" in line) == has_ml_kem for line in lines)


def test_the_installed_releases_read_etc():
    put("etc/freeradius/clients.conf", f"security {{\n{REQUIRE} = yes\n}}\nclient a {{\nsecret = {SECRET}\n}}\n")
    put("sbin/freeradius", "#!/bin/sh\nexec " + shlex.join(map(str, d.stack("3.0").command("freeradius"))) + ' "$@"\n')
    os.chmod("sbin/freeradius", 0o755)

    def audit(*words):
        script = 'mount --bind etc /etc && mount --bind sbin /usr/sbin && exec "$@"'
        return json.loads(subprocess.run(["unshare", "-Urm", "sh", "-c", script, "sh", PQTOLL, "audit", "--json",
                                          "/etc/freeradius", *words], stdout=subprocess.PIPE, check=True).stdout)
    if subprocess.run(["unshare", "-Urm", "true"]).returncode != 0:
        pytest.skip("this user may not make namespaces")
    assert f"installed FreeRADIUS {d.stack('3.0').version('freeradius')}." in audit()["assumptions"][0]
    assert "--server" not in str(audit()["findings"])
    assert OPEN not in str(audit("--server", "freeradius-3.2.7")["findings"])


@pytest.mark.parametrize("mode, key, expected", [
    ("SUITEB192", "ECDSA-P384", set()), ("SUITEB128", "ECDSA-P384", set()), ("SUITEB128ONLY", "ECDSA-P256", set()),
    ("SUITEB128C2", "ECDSA-P256", set()), ("SUITEB192", "ML-DSA-44", {CANNOT}), ("SUITEB192", "ECDSA-P256", {CANNOT})])
@pytest.mark.parametrize("in_openssl", [False, True])
def test_suite_b_overrides_the_groups(mode, key, expected, in_openssl):
    files = (server(*TLS13, 'ecdh_curve = ""', f"cipher_list = {'DEFAULT' if in_openssl else mode}", key=key),
             put("openssl.cnf", openssl_cnf(HYBRID, f"CipherString = {mode}" * in_openssl)))
    assert key_exchange(*files, "--openssl", "3.5") == expected | {"classical-key-exchange"}


@pytest.mark.parametrize("groups, providers, expected", [
    ("p384_mlkem768", [], {"classical-fallback"}), ("X25519MLKEM786", [], {"classical-fallback"}),
    ("?p384_mlkem768:MLKEM768", [], set()), ("?p384_mlkem768", [], {CANNOT}),
    ("p384_mlkem768", ["default", "oqsprovider"], set()), ("p384_mlkem768", ["default", "pqtoll"], set()),
    ("p384_mlkem768", ["default", "legacy"], {"classical-fallback"}),
    ("p384_mlkem768", ["pkcs11"], {"classical-fallback"}),
    ("p384_mlkem768", ["default", "vendor"], {"unknown-key-exchange"})])
def test_a_group_needs_its_provider(groups, providers, expected):
    lines = [f"Groups = {groups}", "[a]", "providers = p", "[on]", "activate = 1", "[p]"]
    lines += [f"{name} = on" for name in providers]
    files = server(*TLS13, 'ecdh_curve = ""'), put("o.cnf", openssl_cnf(*lines))
    assert key_exchange(*files) == expected


@pytest.mark.parametrize("openssl_at, with_server, applies", [
    ("server", False, False), ("server", True, False), (".", True, False), ("etc/laptops", True, True),
    (".", False, True), ("etc/ssl", True, True), ("etc/freeradius", False, False)])
def test_a_servers_openssl_file_says_nothing_of_a_laptop(openssl_at, with_server, applies):
    put(f"site/{openssl_at}/openssl.cnf", openssl_cnf(HYBRID))
    laptop = put("site/etc/laptops/wpa.conf", network("eap=TLS", f'phase1="{TLS13_ONLY}"'))
    if with_server:
        server(*TLS13, 'ecdh_curve = ""', name="site/server/eap")
    found = {each["id"] for each in findings(laptop.parents[2], "--openssl", "3.5") if each["file"] == str(laptop)}
    assert ("unknown-key-exchange" not in found) == applies


def test_one_servers_openssl_file_says_nothing_of_another():
    put("site/a/openssl.cnf", openssl_cnf(HYBRID))
    for name in "ab":
        server(*TLS13, 'ecdh_curve = ""', name=f"site/{name}/eap")
    assert by_id(findings("site"), "unknown-key-exchange")["file"] == "site/b/eap"


def test_min_protocol_binds_hostapd_and_not_a_supplicant():
    for name, text, expected in [("a", network("eap=TLS", 'phase1="tls_disable_tlsv1_3=0"'), {"tls12-fallback"}),
                                 ("b", "eap_server=1\nserver_cert=absent\ntls_flags=[ENABLE-TLSv1.3]\n", set())]:
        put(f"{name}/program.conf", text)
        put(f"{name}/openssl.cnf", openssl_cnf("MinProtocol = TLSv1.3", HYBRID))
        assert key_exchange(name, "--openssl", "3.5") == expected


@pytest.mark.parametrize("method", ["teap", "fast"])
@pytest.mark.parametrize("key, least, expected", [("ML-DSA-44", "1.3", {CANNOT}), ("ML-DSA-44", "1.2", {CANNOT}),
                                                  ("RSA-2048", "1.3", {CANNOT}), ("RSA-2048", "1.2", set())])
def test_teap_and_fast_stay_on_tls12(method, key, least, expected):
    path = server(f"tls_min_version = {least}", "tls_max_version = 1.3", 'ecdh_curve = ""', key=key, methods=[method])
    assert key_exchange(path) == expected | {"no-pq-key-exchange"}
    assert by_id(findings(path), "no-pq-key-exchange")["change"] is None


def test_hostapds_fast_stays_on_tls12():
    put("users", "* FAST\n")
    start = "eap_server=1\neap_user_file=users\nserver_cert=absent\ntls_flags=[ENABLE-TLSv1.3]"
    assert key_exchange(put("a", start)) == {"no-pq-key-exchange"}
    assert key_exchange(put("a", start + "[DISABLE-TLSv1.0][DISABLE-TLSv1.1][DISABLE-TLSv1.2]")) == {CANNOT}


def test_old_releases_lack_methods():
    assert CANNOT in ids(server(key="RSA-2048", methods=["teap"]), "--server", "freeradius-3.2.1")
    assert CANNOT in ids(server(*TLS13, key="RSA-2048", methods=["peap"]), "--server", "freeradius-3.0.25")
    assert CANNOT not in ids(server(*TLS13, key="RSA-2048", methods=["peap"]), "--server", "freeradius-3.0.26")


def test_an_ml_dsa_key_rules_out_tls12():
    lines = ["tls_max_version = 1.3", "ecdh_curve = X25519MLKEM768"]
    assert ids(server(*lines, methods=["ttls"])) == set()
    assert "tls12-fallback" in ids(server(*lines, key="RSA-2048"))
    # A policy can hand the session an RSA key instead.
    path = server(*lines)
    put("eap", path.read_text() + "server a {\nauthorize {\nupdate {\n&control:TLS-Session-Cert-File := b\n}\n}\n}\n")
    assert {"tls12-fallback", "rsa-key-transport", "unknown-certificate"} <= ids(path)


@pytest.mark.parametrize("policy, expected", [
    ("", BARE), ("if (&EAP-Type == GTC) {\nok\n}", BARE), ("if (&EAP-Type == GTC) {\nreject\n}", "unknown-setting"),
    ("update control {\n&EAP-Type := PEAP\n}", "unknown-setting")])
def test_a_policy_may_keep_a_method_in_the_tunnel(policy, expected):
    path = server(methods=["peap", "gtc"])
    put("eap", path.read_text() + f"server a {{\nauthorize {{\neap\n{policy}\n}}\n}}\n")
    assert ids(path) & {BARE, "unknown-setting"} == {expected}


@pytest.mark.parametrize("on", ["3.0", *d.RELEASES])
def test_the_stock_folder(on):
    d.certificates("RSA-2048")
    folder = d.stock_freeradius(on=on)
    found = findings(folder, "--server", "freeradius-" + d.stack(on).version("freeradius"),
                     "--openssl", d.stack(on).openssl)
    assert sum(finding["id"] == BARE for finding in found) == 2 and CANNOT not in str(found)
    with d.Network() as lab:
        assert lab.freeradius(folder, on=on).started
        for method in ["MD5", "GTC", "MSCHAPV2"]:
            assert lab.eapol_test(d.supplicant_conf(method), "-n", secret="testing123").accepted
        probed = json.loads(lab.probe("--json", secret="testing123"))["findings"]
    both = {"eap-md5", BARE, "rsa-key-transport", "no-pq-key-exchange", "classical-ca", "classical-server-key"}
    assert both <= {finding["id"] for finding in found} & {finding["id"] for finding in probed}


@pytest.mark.parametrize("text, is_open_on_old", [
    (f"client a {{\nSECRET\n{REQUIRE} = yes\n}}", False),
    (f"client a {{\nSECRET\nproto = *\n{REQUIRE} = yes\n}}", False),
    (f"client a {{\nSECRET\nproto = tcp\n{REQUIRE} = yes\n}}", True),
    (f"security {{\n{REQUIRE} = yes\n}}\nclient a {{\nSECRET\n}}", True),
    (f"home_server a {{\nSECRET\n{REQUIRE} = yes\n}}", True)])
def test_blastradius_settings_count_where_they_are_obeyed(text, is_open_on_old):
    path = put("a", text.replace("SECRET", f"secret = {SECRET}") + "\n")
    for version in ["3.0.26", "3.2.1", "3.2.4", "3.2", "3.2.7,freeradius-3.2.1"]:
        assert (OPEN in ids(path, "--server", f"freeradius-{version}")) == is_open_on_old
    for version in ["3.0.27", "3.2.5", "3.2.12"]:
        assert OPEN not in ids(path, "--server", f"freeradius-{version}")
    assert ("--server" in str(findings(path))) == is_open_on_old


@pytest.mark.parametrize("on", ["3.0", *d.RELEASES])
@pytest.mark.parametrize("place, line", [
    ("client", f"{REQUIRE} = yes"), ("client", f"{REQUIRE} = auto"), ("security", f"{REQUIRE} = yes"),
    ("client", "limit_proxy_state = yes"), ("client", f"{REQUIRE} = 1"), ("client", f"{REQUIRE} = on")])
def test_the_daemon_answers_without_message_authenticator_where_audit_says_so(on, place, line):
    d.certificates()
    path = put("radiusd.conf", d.freeradius_conf(**{place: line}))
    found = ids(path, "--server", "freeradius-" + d.stack(on).version("freeradius"))
    with d.Network() as lab:
        daemon = lab.freeradius(path, "-X", on=on)
        assert daemon.started == (CANNOT not in found)
        if daemon.started:
            lab.socket().sendto(b"\x01\x01\x00\x17" + bytes(16) + b"\x01\x03a", ("127.0.0.1", 1812))
            outcome = daemon.wait_for("Sent Access-Reject|Dropping packet|does not contain required")[0]
            assert outcome.startswith("Sent") == (OPEN in found), daemon.log


def test_hostapd_requires_the_attribute_from_2_11():
    start = f"ieee8021x=1\nauth_server_addr=::1\nauth_server_shared_secret={SECRET}\nmacaddr_acl=2\n"
    assert OPEN not in ids(put("a", start), "--server", "hostapd-2.11")
    assert by_id(findings("a"), OPEN)["change"].startswith("# Upgrade")
    assert CANNOT in ids(put("a", f"{start}radius_{REQUIRE}=1\n"), "--server", "hostapd-2.10")


@pytest.mark.parametrize("value, content, expected", [
    ("$VALUE{keys/ap}", "testing123\n", "guessable-secret"), ('"$FILE{keys/ap}"', SECRET, "radius-key-transport"),
    ("$VALUE{keys/ap}", SECRET + "\r\n", "radius-key-transport"), ("$VALUE{keys/ap}", "", "unknown-setting"),
    ("$VALUE{/absent/q7Zx1vK9mP3wT8bN5cR2}", "", "unknown-setting"), ("$VALUE{keys/ap", SECRET, "unknown-setting")])
def test_a_secret_in_another_file(value, content, expected):
    put("keys/ap", content)
    assert ids(put("a", f"client a {{\nsecret = {value}\n{REQUIRE} = yes\n}}\n")) == {expected}


@pytest.mark.parametrize("policy", [
    "if (&User-Name)\nnoop\n}", "if (&User-Name)\nnoop\n}\nelsif (&NAS-Port > 1)\nnoop\n} else {\nnoop\n}",
    'if("%{User-Name}" =~ /^[{\'"]\\/#/i){\nnoop\n}', "if &User-Name {\nnoop\n}",
    "if (&User-Name && \\\n&NAS-Port) {\n}",
    "update { &Reply-Message += 'a}', &control:Tmp-Integer-0 := 1 }", "update reply {\n&Reply-Message !* ANY\n}",
    "update {\n&Reply-Message = a{b\n&Class -= 0x00 # }\n}", 'switch "%{User-Name}" {\ncase a {\nnoop\n}\ncase {\n}\n}',
    "%{md5:a b}", '"%{md5:a}"', "foreach &Class {\nbreak\n}", "noop, noop", "-absent", "redundant { noop\n}"])
@pytest.mark.long
def test_whatever_freeradius_starts_with_is_read(policy):
    d.certificates()
    text = d.freeradius_conf(secret="testing123", more=f"server more {{\nauthorize {{\n{policy}\n}}\n}}\n")
    path = put("radiusd.conf", text.replace("modules {", "modules {\nalways noop {\nrcode = noop\n}\nexpr {\n}"))
    with d.Network() as lab:
        daemon = lab.freeradius(path, on="3.0")
        assert daemon.started, daemon.log
    assert "guessable-secret" in ids(path)


@pytest.mark.parametrize("old, new", [
    ("server.key", "client.key"), ("default_eap_type = tls", ""), ("tls = common", "tls = other"),
    ("tls-config common {", "tls-config common {\ntls_max_version = TLSv1.3"),
    ("tls-config common {", "tls-config common {\ntls_min_version = 1.3"), ("server.", "short.")])
def test_faults_that_stop_freeradius(old, new):
    d.certificates()
    subprocess.run([PQTOLL, "exec", "openssl", "req", "-x509", "-newkey", "rsa:1024", "-noenc", "-subj", "/CN=a",
                    "-keyout", "short.key", "-out", "short.pem"], check=True, capture_output=True)
    assert CANNOT not in ids(put("radiusd.conf", d.freeradius_conf()))
    path = put("radiusd.conf", d.freeradius_conf().replace(old, new))
    with d.Network() as lab:
        assert not lab.freeradius(path).started
    assert CANNOT in ids(path)


def test_a_copy_of_a_folder_is_read_in_place_of_the_original():
    d.certificates("RSA-2048", folder="copy/certs")
    put("copy/radiusd.conf", "raddbdir = /etc/raddb\n$INCLUDE ${raddbdir}/eap\n")
    put("copy/eap", eap_module("certificate_file = /etc/raddb/certs/server.pem"))
    assert by_id(findings("copy/radiusd.conf"), "classical-server-key")["line"] == 3


@pytest.mark.parametrize("name, present, absent", [
    ("suiteb-overrides-groups", "classical-key-exchange", CANNOT), ("teap-stays-on-tls12", CANNOT, "tls12-fallback"),
    ("group-needs-absent-provider", "classical-fallback", CANNOT), ("mschapv2-outside-tunnel", BARE, CANNOT),
    ("supplicant-ignores-min-protocol", "tls12-fallback", CANNOT),
    ("condition-without-brace", "guessable-secret", CANNOT),
    ("servers-openssl-cnf-applied-to-laptops", "unknown-key-exchange", CANNOT),
    ("secret-in-another-file.conf", "unknown-setting", "radius-key-transport")])
def test_configurations_made_after_public_reports(name, present, absent):
    assert ids(shared(f"cases/audit/{name}")) & {present, absent} == {present}
