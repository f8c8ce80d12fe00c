"""audit on FreeRADIUS and radsecproxy folders as operators keep them: copied, partial, or laid over a stock one."""
import pathlib
import shutil

import pytest

import daemons as d
from audits import SECRET, eap_module, findings, ids, keyfile, network, openssl_cnf, by_id, write
from support import document, pqtoll

BARE = "password-without-tunnel"
CLIENT = f"client ap {{\nipaddr = 192.0.2.1\nsecret = {SECRET}\nrequire_message_authenticator = yes\n}}\n"
MAIN = CLIENT + "modules {\n$INCLUDE mods-enabled/\n}\n$INCLUDE sites-enabled/\n"
SITE = "server default {\nlisten {\ntype = auth\n}\nauthorize {\neap\n}\n}\n"


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def put(name, text):
    return write(pathlib.Path.cwd(), name, text)


@pytest.mark.parametrize("section, is_open", [
    ("post-proxy {\neap\n}", False), ("listen {\ntype = auth\nipaddr = 127.0.0.1\nport = 18120\n}", False),
    ("listen {\ntype = auth\nipaddr = *\nport = 18120\n}", True)])
def test_a_second_module_stays_in_the_tunnel_unless_its_server_listens(section, is_open):
    d.certificates()
    outer, inner = d.freeradius_conf().split("server inner {")
    outer = outer.replace("        mschapv2 {\n        }\n", "}\neap second {\ndefault_eap_type = gtc\ngtc {\n}\n")
    outer = outer.replace("default_eap_type = mschapv2", "default_eap_type = gtc\ninner_eap_module = second")
    path = put("radiusd.conf", f"{outer}server inner {{\n{section}{inner.replace('eap', 'second')}")
    assert (BARE in ids(path)) == is_open
    with d.Network() as lab:
        assert lab.freeradius(path).started
        assert lab.eapol_test(d.supplicant_conf("PEAP")).accepted
        assert lab.eapol_test(d.supplicant_conf("GTC"), "-n", port=18120 if is_open else 1812).accepted == is_open


def test_no_second_inner_eap_is_advised():
    d.certificates()
    outer, inner = d.freeradius_conf().split("server inner {")
    section = "        mschapv2 {\n        }\n"
    outer = outer.replace(section, section + "}\neap inner-eap {\ndefault_eap_type = mschapv2\nmschapv2 {\n}\n")
    text = f"{outer}server inner {{{inner.replace('eap', 'inner-eap')}"
    assert by_id(findings(put("radiusd.conf", text)), BARE)["change"].startswith("# Remove this section.")
    path = put("radiusd.conf", text.replace(section, ""))
    with d.Network() as lab:
        assert lab.freeradius(path).started and BARE not in ids(path)
        assert lab.eapol_test(d.supplicant_conf("PEAP")).accepted
        assert lab.eapol_test(d.supplicant_conf("TTLS", 'phase2="autheap=MSCHAPV2"')).accepted
        assert not lab.eapol_test(d.supplicant_conf("MSCHAPV2"), "-n").accepted


def test_links_that_were_saved_as_text():
    d.certificates()
    folder = d.stock_freeradius()
    before = sorted(finding["id"] for finding in findings(folder))
    for link in list(folder.glob("*-enabled/*")):
        target = str(link.readlink())
        link.unlink()
        link.write_text(target)
    assert sorted(finding["id"] for finding in findings(folder)) == before and "eap-md5" in before


def test_a_server_that_calls_a_module_that_is_not_there():
    for name, text in {"radiusd.conf": MAIN, "mods-enabled/pap": "pap {\n}\n", "sites-enabled/default": SITE}.items():
        put(name, text)
    assert "calls eap" in by_id(findings("."), "unknown-setting")["detail"]
    put("mods-enabled/eap", eap_module())
    assert "unknown-setting" not in ids(".")


@pytest.mark.parametrize("name, main, own, certificates", [
    ("mods-available/eap", None, "", "certs"), ("mods-enabled/eap", None, "certdir = ${confdir}/own\n", "own"),
    ("mods-available/eap", "pki = ${confdir}/pki\ncertdir = ${pki}/eap\n" + MAIN, "", "pki/eap"),
    ("eap.conf", "certdir = ${confdir}/pki\n" + MAIN, "", "pki")])
def test_an_overlays_file_has_the_folders_variables(name, main, own, certificates):
    d.certificates("RSA-2048", folder=f"raddb/{certificates}")
    path = put(f"raddb/{name}", own + eap_module("certificate_file = ${certdir}/server.pem"))
    if main:
        put("raddb/radiusd.conf", main)
    assert "unknown-certificate" not in ids("raddb")
    result = document("audit", path)
    assert by_id(result["findings"], "classical-server-key")["file"] == str(path)
    assert ("stock certdir" in str(result["assumptions"])) == (not main)


def test_an_overlays_site_is_unknown_only_without_its_eap_module():
    site = put("sites-enabled/default", SITE)
    assert "unknown-setting" in ids(".")
    put("mods-enabled/eap", eap_module())
    assert "unknown-setting" not in ids(".") and "unknown-setting" in ids(site)


def test_a_stock_folder_without_its_links_names_only_those():
    d.certificates()
    folder = d.stock_freeradius()
    for kind in "mods", "sites":
        shutil.rmtree(folder / f"{kind}-enabled")
    assert {pathlib.Path(finding["file"]).name for finding in findings(folder)
            if finding["id"].startswith("un")} == {"radiusd.conf"}


def test_the_realm_module_alone():
    path = put("realm", 'realm suffix {\nformat = suffix\ndelimiter = "@"\n}\n')
    assert "Findings: none" in pqtoll("audit", path).stdout


def test_the_system_wide_ciphers_are_an_assumption():
    result = document("audit", put("eap", eap_module('cipher_list = "PROFILE=SYSTEM"')))
    assert "does not start with it" in str(result["assumptions"])


def test_radsecproxy_with_all_its_blocks_in_included_files():
    put("radsecproxy.conf", "LogLevel 3\nInclude conf.d/*.conf\n")
    put("conf.d/1.conf", "tls default {\nCACertificateFile ca.pem\nCertificateFile a\nCertificateKeyFile a\n}\n")
    put("conf.d/2.conf", "client ap {\nhost 192.0.2.1\ntype tls\n}\nrealm * {\nreplymessage no\n}\n")
    found = ids(".")
    assert "radsec-classical" in found and not found & {"unassessed-file", "cannot-authenticate"}


@pytest.mark.parametrize("name, text", [
    ("system-connections/Notes", keyfile("eap=leap;")), ("system-connections/uni.edu.py", keyfile("eap=leap;")),
    ("sites-enabled/news", "eap {\nleap {\n}\n}\n"), ("wpa.conf", "#!/sbin/wpa_supplicant -c\n" + network("eap=LEAP"))])
def test_a_configuration_that_looks_like_a_note_or_script(name, text):
    put(name, text)
    assert "leap" in ids(".")


def test_names_and_descriptions_are_no_settings():
    for name, text in {"clients.conf": CLIENT, ".gitignore": "eap-ttls.conf\n",
                       "server.cnf": '[server]\ncommonName = "Our RADIUS server"\n',
                       "radiusd.service": "[Unit]\nDescription=Our RADIUS server\n",
                       "request.json": '{"hosts": ["radius-server.example.org"]}'}.items():
        put(name, text)
    assert "unassessed-file" not in ids(".")


@pytest.mark.parametrize("machine, applies", [("a", True), ("b", False)])
def test_one_machines_openssl_file_says_nothing_of_another(machine, applies):
    put("a/etc/ssl/openssl.cnf", openssl_cnf("Groups = X25519MLKEM768"))
    put(f"{machine}/etc/raddb/eap", eap_module("tls_max_version = 1.3", 'ecdh_curve = ""'))
    assert ("unknown-key-exchange" not in ids(".", "--openssl", "3.5")) == applies
