"""audit on iwd, netplan, ifcfg, OpenWrt, ChromeOS, NPS and Cisco IOS, and telling formats apart."""
import csv
import hashlib
import json
import re

import pytest

import configurations as c
from audits import PASSWORD, SECRET, der, findings, ids, by_id, write
from daemons import certificates
from support import ROOT, document, pqtoll, refusal, shared

OPEN, ROGUE, NAME = "no-server-validation", "password-open-to-rogue", "no-server-name"
TUNNEL, BARE, OLD_TLS = "password-in-classical-tunnel", "password-without-tunnel", "no-pq-key-exchange"
WEAK, STRONG, TKIP = "guessable-secret", "radius-key-transport", "broken-wifi-cipher"
REFUSED, UNKNOWN, BLAST = "cannot-authenticate", "unknown-setting", "no-message-authenticator"
PUBLIC = "/etc/ssl/certs/ca-certificates.crt"
PEAP = ("EAP_METHODS=PEAP", "INNER_AUTH_METHODS=MSCHAPV2")
IWD_CA = ("EAP-Method=PEAP", "EAP-PEAP-CACert=server-ca.pem")
SERVER = dict(auth_server="192.0.2.1", auth_secret=SECRET)
STATION = dict(mode="sta", eap_type="peap", password=PASSWORD)
DTLS = "radius server A\n key radius/dtls\n dtls port 2083\n"
WLAN = "wlan staff 1 campus\n"


def type_7(key, offset=11):
    mask = b"dsfd;kfoA,.iyewrkldJKDHSUBsgvca69834ncxv9873254k;fg87"
    return f"{offset:02}" + bytes(byte ^ mask[(offset + i) % 53] for i, byte in enumerate(key.encode())).hex().upper()


CASES = {
    "iwd": [
        (c.iwd("EAP-Method=PEAP", f"EAP-PEAP-Phase2-Password={PASSWORD}"),
         {OPEN, ROGUE, OLD_TLS, "rsa-key-transport"}, set()),
        (c.iwd("EAP-Method=ttls", "EAP-PEAP-CACert=server-ca.pem"), {OPEN}, {"classical-ca"}),
        (c.iwd(*IWD_CA), {NAME, "classical-ca", TUNNEL, "classical-resumption"}, {OPEN}),
        (c.iwd(*IWD_CA, "EAP-PEAP-ServerDomainMask=radius.test", "EAP-PEAP-Phase2-Method=TLS",
               "EAP-PEAP-FastReauthentication=false"), {OLD_TLS}, {OPEN, NAME, TUNNEL, "classical-resumption"}),
        (c.iwd("EAP-Method=PEAP", f"EAP-PEAP-CACert={PUBLIC}", "EAP-PEAP-ServerDomainMask=*.org"), {OPEN}, set()),
        (c.iwd(*IWD_CA, "EAP-PEAP-ServerDomainMask=radius.test;*"), {NAME}, set()),
        (c.iwd("EAP-Method=TLS", "EAP-TLS-ServerDomainMask=radius.test"), {REFUSED}, set()),
        (c.iwd("EAP-Method=TLS", "EAP-TLS-CACert=embed:absent"), {REFUSED}, set()),
        (c.iwd("EAP-Method=MSCHAPV2", "EAP-Method=TLS"), {BARE}, {OPEN}),
        (c.iwd("EAP-Method=FAST"), {UNKNOWN}, set()),
        (c.iwd(f"Passphrase={PASSWORD}"), {"not-enterprise"}, {REFUSED})],
    "netplan": [
        (c.netplan("method: peap", f"password: {PASSWORD}"), {OPEN, ROGUE, OLD_TLS, "wifi-cipher"}, {REFUSED}),
        (c.netplan("method: tls", "ca-certificate: server-ca.pem", "client-certificate: client.pem", wired=True,
                   management="802.1x"), {NAME, "classical-client-key"}, {OPEN, TUNNEL, "wifi-cipher"}),
        (c.netplan("identity: a", f"password: {PASSWORD}"), {"eap-md5", OPEN}, set()),
        (c.netplan("method: tls", management="802.1x"), {TKIP}, set()),
        (f"network:\n  ethernets:\n    eth0:\n      auth:\n        ca-certificate: {PUBLIC}\n", {UNKNOWN}, set()),
        (c.netplan("method: peap", "phase2-auth: TLS"), {OPEN}, {TUNNEL}),
        (c.netplan("method: peap", management="none"), {REFUSED, OPEN}, set()),
        (c.netplan("method: peap", "domain-match: radius.test"), {UNKNOWN}, set()),
        (c.netplan(f"password: {PASSWORD}", management="psk"), {"not-enterprise"}, {OPEN}),
        (c.netplan("method: ttls", "ca-certificate: server-ca.pem", renderer="NetworkManager",
                   passthrough=["802-1x.domain-match: radius.test", '802-1x.phase1-auth-flags: "263"']),
         {TUNNEL}, {OPEN, NAME, OLD_TLS}),
        (c.netplan("method: ttls", "ca-certificate: server-ca.pem", passthrough=["802-1x.domain-match: radius.test"]),
         {NAME}, set()),
        ("network: {wifis: {a: &a {access-points: {b: {auth: {key-management: eap, method: leap}}}}, c: *a}}",
         {"leap"}, set()),
        ("version: 2\nethernets:\n  eth0:\n    auth: {key-management: 802.1x, method: tls}\n", {OPEN}, set())],
    "ifcfg": [
        (c.ifcfg(*PEAP), {OPEN, ROGUE, OLD_TLS, "wifi-cipher"}, {REFUSED}),
        (c.ifcfg(*PEAP, "CA_CERT='server-ca.pem' # ours", 'DOMAIN_MATCH="radius.test"'), {"classical-ca"},
         {OPEN, NAME, UNKNOWN}),
        (c.ifcfg(*PEAP, "CA_CERT=$CA"), {OPEN, UNKNOWN}, set()),
        (c.ifcfg(*PEAP, "CA_CERT=server-ca.pem", "SYSTEM_CA_CERTS=Yes"), {OPEN}, set()),
        (c.ifcfg(*PEAP, "SYSTEM_CA_CERTS=yes", "SUBJECT_MATCH=radius.test"), {OPEN}, set()),
        (c.ifcfg("EAP_METHODS=TTLS", "INNER_AUTH_METHODS=EAP-TLS", "PHASE1_AUTH_FLAGS=tls-1-3-enable"),
         {"tls12-fallback"}, {TUNNEL, OLD_TLS}),
        (c.ifcfg("EAP_METHODS=MD5", head=["DEVICE=eth0", "KEY_MGMT=IEEE8021X"]), {"eap-md5"}, {TKIP}),
        (c.ifcfg(head=["ESSID=a", "KEY_MGMT=IEEE8021X", "SECURITYMODE=leap"]), {"leap", TKIP}, {REFUSED}),
        (c.ifcfg("EAP_METHODS=PEAP"), {REFUSED}, set()),
        (c.ifcfg(*PEAP, head=["DEVICE=eth0"]), {REFUSED}, set()),
        (c.ifcfg(f"PASSWORD={PASSWORD}", head=[]), {UNKNOWN}, set()),
        ("DEVICE=eth0\nBOOTPROTO=dhcp\n", {"not-enterprise"}, {UNKNOWN})],
    "uci": [
        (c.uci(encryption="wpa2+tkip", auth_server="a", auth_secret="testing123"), {WEAK, TKIP}, set()),
        (c.uci(**SERVER, key="short"), {STRONG, "wifi-cipher"}, {WEAK, TKIP, BLAST}),
        (c.uci(server="a", key="short", encryption="wpa3-192"), {WEAK}, {"wifi-cipher", REFUSED}),
        (c.uci(**SERVER, dae_secret="short"), {WEAK}, set()),
        (c.uci(**SERVER, hostapd_bss_options=["a=b", "rsn_pairwise=TKIP"]), {TKIP}, set()),
        (c.uci(**SERVER, encryption="psk2", key=PASSWORD), {BLAST}, set()),
        (c.uci(encryption="psk2", key=PASSWORD), {"not-enterprise"}, {WEAK}),
        (c.uci(hostapd_bss_options=["auth_server_addr=a", "auth_server_shared_secret=b"]), {WEAK}, {REFUSED}),
        (c.uci(auth_secret="short"), {REFUSED, WEAK}, set()),
        (c.uci(), {REFUSED}, set()),
        (c.uci(disabled="1"), set(), {REFUSED}),
        (c.uci(eap_server="1", server_cert="server.pem"), {"classical-server-key", OLD_TLS}, {REFUSED}),
        (c.uci(**STATION), {OPEN, ROGUE, OLD_TLS}, set()),
        (c.uci(**STATION, ca_cert="server-ca.pem", domain_match=["a.test", "radius.test"]), {TUNNEL}, {OPEN, NAME}),
        (c.uci(**STATION, ca_cert="server-ca.pem", ca_cert_usesystem="1"), {OPEN}, set()),
        (c.uci(mode="sta", eap_type="ttls", auth="EAP-TLS"), {OPEN}, {TUNNEL}),
        ("package wireless\n" + c.uci(**SERVER) + "package radsecproxy\nconfig client 'a'\n", {UNKNOWN}, set())],
    "onc": [
        (c.onc(), {OPEN, ROGUE, "unknown-key-exchange"}, set()),
        (c.onc(ServerCARefs=["absent"]), {OPEN, "unknown-certificate"}, set()),
        (c.onc(ServerCARefs=["absent"], UseSystemCAs=False), {NAME}, {OPEN}),
        (c.onc(UseSystemCAs=False, DomainSuffixMatch=["radius.test"]), {OPEN}, set()),
        (c.onc(DomainSuffixMatch=["radius.test"], TLSVersionMax="1.2"), {OLD_TLS}, {OPEN, NAME}),
        (c.onc(SubjectAlternativeNameMatch=[{"Type": "DNS", "Value": "radius.test"}]), {TUNNEL}, {OPEN, NAME}),
        (c.onc(DomainSuffixMatch=["radius.test", "org"]), {OPEN}, set()),
        (c.onc(SubjectMatch="radius.test"), {OPEN}, set()),
        (c.onc(Outer="LEAP", security="WEP-8021X"), {"leap", TKIP}, {OPEN}),
        (c.onc().replace('"GUID"', '"a"').replace("Unencrypted", ""), {OPEN}, set()),
        (c.onc(security="WPA-PSK"), {"not-enterprise"}, {OPEN}),
        ('// note\n{"GUID": "a//b", "Type": "Ethernet", /* " */ "Ethernet": {"Authentication": "8021X",\n'
         '"EAP": {"Outer": "EAP-TLS",},},}', {OPEN}, {TUNNEL, "wifi-cipher"})],
    "nps": [
        (c.nps(c.nps_client()), {STRONG}, {BLAST, UNKNOWN}),
        (c.nps(c.nps_client("a&amp;b", required=0)), {WEAK, BLAST}, set()),
        (c.nps(c.nps_client("", required=1)), {UNKNOWN}, {WEAK}),
        (c.nps(c.nps_client("short", required=0, enabled=0)), set(), {WEAK, BLAST}),
        (c.nps(remote="short"), {WEAK, UNKNOWN}, set()),
        (c.nps(profile=c.nps_methods([5], [25], inner=26)), {OLD_TLS, TUNNEL, "unknown-certificate"}, {BARE}),
        (c.nps(profile=c.nps_methods([5], [25], inner=13)), {OLD_TLS}, {TUNNEL}),
        (c.nps(profile=c.nps_methods([5], [25])), {TUNNEL}, set()),
        (c.nps(profile=c.nps_methods([5], [13, 26, 4])), {BARE, "eap-md5"}, {TUNNEL}),
        (c.nps(profile=c.nps_methods([4, 10], [25])), {BARE}, {OLD_TLS}),
        (c.nps(profile=c.nps_methods([7])), {UNKNOWN}, set()),
        (c.nps(profile=c.nps_methods([1]), enabled=0), set(), {BARE}),
        (c.nps(profile=[("msNPAllowDialin", 0), *c.nps_methods([1])]), set(), {BARE}),
        (c.nps(request_profile=[("msOverrideRAPAuth", 1), *c.nps_methods([1])]), {BARE}, set()),
        (c.nps(request_profile=c.nps_methods([1])), set(), {BARE})],
    "cisco": [
        ("radius-server host 192.0.2.1 key 7 0822455D0A16\n", {WEAK}, set()),
        (f"radius-server host 192.0.2.1 key 7 {type_7(SECRET * 2)}\n", {STRONG}, {WEAK, UNKNOWN}),
        (f"radius-server host 192.0.2.1 key 7 {type_7('password' * 3)}\n", {WEAK}, set()),
        (f"radius-server host 192.0.2.1\nradius server A\n key {SECRET}\nradius-server key a\n", {WEAK, STRONG},
         {UNKNOWN}),
        (f"radius server A\nkey {SECRET}\ntacacs server B\nkey short\n", {STRONG}, {WEAK}),
        ("  radius server A\n   pac key 0 short\n", {WEAK}, set()),
        *((f"radius server A\n {key}\n", {UNKNOWN}, {WEAK, STRONG})
          for key in [f"key 6 {SECRET}", "key 7 <removed>", "key <removed>", "! key",
                      f"key ciphertext {SECRET}"]),
        ("aaa group server radius G\n server-private 192.0.2.1 key short\n", {WEAK}, set()),
        ("aaa group server radius G\n server name ABSENT\n", {UNKNOWN}, set()),
        ("aaa server radius dynamic-author\n client 192.0.2.1\n server-key short\n", {WEAK}, {UNKNOWN}),
        (DTLS, {"radsec-classical", NAME}, {WEAK}),
        ("radius server A\n tls match-server-identity hostname a\n", {"unknown-key-exchange"}, {NAME, UNKNOWN}),
        (f"radius-server host a key {SECRET}\ninterface Gi1\n mab\n", {UNKNOWN}, set()),
        (f"banner login #\nradius-server key a\n#\nradius-server host a key {SECRET}\n", {STRONG}, {WEAK}),
        ("dot1x system-auth-control\n", {UNKNOWN}, set()),
        ("aaa group server radius G\n server 192.0.2.1\n", {UNKNOWN}, set()),
        ("eap profile P\n method mschapv2\n", {BARE}, set()),
        ("eap profile P\n method peap\n method mschapv2\n", {TUNNEL, "unknown-key-exchange"}, {BARE}),
        (WLAN + " no shutdown\nwireless tag policy T\n wlan other policy P\n", {"wifi-cipher"}, {TKIP}),
        (WLAN + " no security wpa wpa2 ciphers aes\n security wpa wpa2 ciphers gcmp256\n no security wpa akm dot1x\n"
         " security wpa akm suiteb-192\n", set(), {"wifi-cipher", "not-enterprise", UNKNOWN}),
        (WLAN + " no security wpa akm dot1x\n security wpa akm psk\n", {"not-enterprise"}, set()),
        (WLAN + " no security wpa\n security dot1x\n", {TKIP}, set())],
}


@pytest.fixture(autouse=True)
def pki(own_folder):
    certificates()


def audited(tmp_path, text):
    result = document("audit", write(tmp_path, "a", text))
    assert PASSWORD not in str(result) and SECRET not in str(result)
    [name] = [file["format"] for file in result["files"] if file["file"].endswith("/a")]
    return name, {finding["id"] for finding in result["findings"]}


@pytest.mark.parametrize("name, text, present, absent", [
    pytest.param(name, *case, id=f"{name}-{i}") for name, cases in CASES.items() for i, case in enumerate(cases)])
def test_settings(tmp_path, name, text, present, absent):
    recognised, found = audited(tmp_path, text)
    assert (recognised, present - found, absent & found) == (name, set(), set())


@pytest.mark.parametrize("text", [cases[0][0] for cases in CASES.values()] + [c.radsecproxy()],
                         ids=[*CASES, "radsecproxy"])
def test_files_as_people_save_them(tmp_path, text):
    clean = findings(write(tmp_path, "a", text))
    windows = text.replace("\n", " \r\n")
    for saved in [windows.encode(), windows.encode("utf-8-sig"), windows.encode("utf-16"), text.rstrip().encode()]:
        assert findings(write(tmp_path, "a", saved)) == clean != []


def test_uci_show_reads_like_the_file(tmp_path):
    for text, _, _ in CASES["uci"][:-1]:
        assert audited(tmp_path, c.uci_shown(text)) == audited(tmp_path, text)


def test_uci_quotes_and_comments(tmp_path):
    text = c.uci(auth_server="a") + "\toption note 'two\nlines' # it's\n\toption auth_secret \"a'b\"c\n"
    assert by_id(findings(write(tmp_path, "a", text)), WEAK)["line"] == 10


def test_embedded_certificates_are_judged(tmp_path):
    ca = tmp_path / "server-ca.pem"
    pem = ca.read_text()
    for text in [c.iwd("EAP-Method=TLS", "[@pem@ca]", pem, "EAP-TLS-CACert=embed:ca"),
                 c.onc(pem, ServerCARefs=["ca"]), c.onc("".join(pem.splitlines()[1:-1]), ServerCARef="ca"),
                 c.onc(ServerCAPEMs=[pem]), DTLS + " dtls trustpoint server T\n" + c.cisco_trustpoint("T", der(ca))]:
        assert "classical-ca" in audited(tmp_path, text)[1]


def test_iwd_cannot_use_post_quantum_certificates(tmp_path):
    certificates("ML-DSA-44")
    for line in ["EAP-TLS-CACert=server-ca.pem", "EAP-TLS-ClientCert=client.pem"]:
        assert REFUSED in audited(tmp_path, c.iwd("EAP-Method=TLS", line))[1]


def test_the_thumbprint_of_nps_is_resolved_by_its_certificate(tmp_path):
    thumbprint = hashlib.sha1(der(tmp_path / "server.pem")).digest()
    export = write(tmp_path, "a", c.nps(profile=c.nps_methods([5], [25], 26, thumbprint)))
    assert "unknown-certificate" in ids(export) - ids(export, "server.pem")


def test_a_keys_file_belongs_to_its_ifcfg(tmp_path):
    write(tmp_path, "scripts/ifcfg-campus", c.ifcfg(*PEAP))
    write(tmp_path, "scripts/keys-campus", f"IEEE_8021X_PASSWORD='{PASSWORD}'\n")
    assert [file["format"] for file in document("audit", "scripts")["files"]] == ["included", "ifcfg"]
    assert ids("scripts") == ids("scripts/ifcfg-campus")


def test_each_line_of_a_switch(tmp_path):
    found = {(finding["line"], finding["id"]) for finding in findings(write(tmp_path, "a", c.CISCO))}
    assert {(9, STRONG), (11, WEAK), (12, "radsec-classical"), (15, "eap-md5"), (19, UNKNOWN), (21, STRONG),
            (24, UNKNOWN), (25, NAME), (28, TKIP)} <= found and not {5, 8} & {line for line, _ in found}


@pytest.mark.parametrize("text", [
    json.dumps({"Type": "EncryptedConfiguration", "Cipher": "AES256", "Ciphertext": "AAAA"}),
    "[Security]\nEncryptedSalt=00\nEncryptedSecurity=00\n", "BOOTPROTO='dhcp'\nWIRELESS_AUTH_MODE='eap'\n"])
def test_what_cannot_be_judged_is_said(tmp_path, text):
    write(tmp_path, "folder/a", text)
    write(tmp_path, "folder/b", c.uci(encryption="psk2"))
    assert ids("folder") == {"unassessed-file", "not-enterprise"}


@pytest.mark.parametrize("text, cause", [
    (c.iwd("EAP-Method=TLS", PASSWORD), "a:3"), (c.netplan(f'password: "{PASSWORD}'), "YAML is malformed"),
    ("network:\n  wifis: " + "[" * 200000, "64 levels"), (c.uci() + f"\toption key '{PASSWORD}\n", "a:7"),
    (c.onc()[:-20], "JSON is malformed"), (c.nps(c.nps_client())[:-20], "XML is malformed"),
    (c.radsecproxy(client=["type tls", f"secret {PASSWORD} # note"]), "a:3")], ids=range(7))
def test_a_damaged_file_is_refused_without_its_text(tmp_path, text, cause):
    said = refusal("audit", write(tmp_path, "a", text))
    assert cause in said and PASSWORD not in said


@pytest.mark.parametrize("text", [
    "subnet 192.0.2.0 netmask 255.255.255.0 {\n  range 192.0.2.10 192.0.2.99;\n}\nclient host {\n  secret abc;\n}\n",
    "server {\n  listen 443 ssl;\n  location / {\n    root /srv;\n  }\n}\n",
    "options {\n  listen-on port 53 { any; };\n};\nserver 192.0.2.1 {\n  keys { a; };\n};\n",
    "[realms]\n  realm.example = {\n    kdc = kdc.example\n  }\n", "client {\n  enabled = true\n}\ntls {\n}\n",
    "$TTL 3600\n$INCLUDE hosts\n", "modules {\n  module a\n}\n", 'server "a" {\n  type = "tcp"\n}\n',
    "network = {\n  ssid = 'a',\n}\n", "[connection]\npipelining = True\n", "[wifi]\nssid=home\n",
    "[Security]\nLevel=high\n", "services:\n  app:\n    wifis: 3\n", "network:\n  ethernets: 4\n",
    '{"GUID": "1", "Type": "WiFi"}', '{"NetworkConfigurations": [{"Subnet": "a"}], "GUID": "1"}',
    "#!/bin/sh\nESSID=home\niwconfig wlan0\n", "Add this:\n\nconfig wifi-iface\n", "<Root><Children/></Root>",
    '!Command: show running-config\nradius-server host 192.0.2.1 key 7 "fewhg"\n'])
def test_other_programs_files_are_not_misread(tmp_path, text):
    write(tmp_path, "folder/a", text)
    write(tmp_path, "folder/b", c.uci(encryption="psk2"))
    assert [file["format"] for file in document("audit", "folder")["files"]] in (["uci", None], [None, "uci"])


def fill_in(change):
    """The lines that are no comments, with what only the operator knows."""
    for blank, value in {"/PATH/TO/YOUR-CA": "server-ca", "/PATH/TO/YOUR-CLIENT": "client", "ADDRESS": "192.0.2.1",
                         "YOUR.SERVER.NAME": "radius.test", "NEW-RANDOM-SECRET": SECRET}.items():
        change = change.replace(blank, value)
    return [line for line in change.splitlines() if line[0] not in "#!"]


def change_iwd(text, finding):
    """The first of two settings counts."""
    return text.replace("[Security]\n", c.lines("[Security]", *fill_in(finding["change"])))


def change_netplan(text, finding):
    new = fill_in(finding["change"])
    if "passthrough" in finding["change"]:
        return text + c.lines("networkmanager:", "  passthrough:", *("    " + line for line in new), indent=" " * 10)
    return text + c.lines(*new, indent=" " * 12)


def append(text, finding):
    return text + c.lines(*fill_in(finding["change"]))


def change_onc(text, finding):
    whole, new = json.loads(text), json.loads("{" + "".join(fill_in(finding["change"])) + "}")
    wifi = whole["NetworkConfigurations"][0]["WiFi"]
    (wifi if "Security" in new else wifi["EAP"]).update(new)
    return json.dumps(whole)


def change_nps(text, finding):
    """What the cmdlet does to the next export."""
    [(option, value)] = re.findall(r'-(\w+) "?([$\w]+)"?$', fill_in(finding["change"])[0])
    name = {"SharedSecret": "Shared_Secret", "AuthAttributeRequired": "Require_Signature"}[option]
    return re.sub(f"(<{name} [^>]*>)[^<]*", rf"\g<1>{value.replace('$true', '1')}", text)


def change_cisco(text, finding):
    """A command replaces the line that starts like it, and "no" removes one."""
    old, new = text.splitlines(), fill_in(finding["change"])
    found = old[finding["line"] - 1]
    if found.split()[0] == new[0].split()[0] or new[0] == "no " + found.strip():
        old.remove(found)
    return c.lines(*old, *(" " + line for line in new))


IWD_METHODS = {"TLS": [], "PEAP": [TUNNEL], "TTLS": [TUNNEL]}
CHANGES = [
    *((change_iwd, c.iwd(f"EAP-Method={method}"), [OPEN, "classical-resumption", *more])
      for method, more in IWD_METHODS.items()),
    *((change_iwd, c.iwd(f"EAP-Method={method}", f"EAP-{method}-CACert=server-ca.pem"), [NAME])
      for method in IWD_METHODS),
    *((change_iwd, c.iwd(f"EAP-Method={method}"), [risk])
      for method, risk in [("MD5", "eap-md5"), ("GTC", BARE), ("PWD", "classical-password-exchange")]),
    *((change_netplan, c.netplan(f"method: {method}", renderer=renderer), risks)
      for renderer in ["networkd", "NetworkManager"]
      for method, risks in [("peap", [OPEN, ROGUE, TUNNEL]), ("leap", ["leap"]),
                            ("pwd", ["classical-password-exchange"])]),
    (change_netplan, c.netplan("method: tls", "ca-certificate: server-ca.pem", renderer="NetworkManager"),
     [NAME, OLD_TLS]),
    (append, c.ifcfg(*PEAP, "SYSTEM_CA_CERTS=yes") + "CIPHER_PAIRWISE=TKIP\n",
     [OPEN, ROGUE, TUNNEL, OLD_TLS, "rsa-key-transport", TKIP]),
    (append, c.ifcfg("EAP_METHODS='MD5 PWD TLS'", "CA_CERT=server-ca.pem", "PHASE1_AUTH_FLAGS=256"),
     ["eap-md5", "classical-password-exchange", NAME, "tls12-fallback"]),
    (append, c.uci(encryption="wpa+tkip", server="a", key="short"), [WEAK, TKIP]),
    *((append, c.uci(**SERVER, **{name: "short"}), [WEAK]) for name in ["acct_secret", "dae_secret"]),
    (append, c.uci(**STATION, ca_cert_usesystem="1"), [OPEN, ROGUE, TUNNEL]),
    (append, c.uci(**STATION, ca_cert="server-ca.pem"), [NAME]),
    (change_onc, c.onc(security="WEP-8021X"), [OPEN, ROGUE, TUNNEL, TKIP]),
    (change_onc, c.onc(Outer="LEAP"), ["leap"]),
    (change_onc, c.onc(UseSystemCAs=False, ServerCARefs=["ca"]), [NAME]),
    (change_nps, c.nps(c.nps_client("short", required=0)), [WEAK, BLAST]),
    *((change_cisco, text, [WEAK]) for text in [
        "radius server A\n key a\n", "radius server A\n pac key a\n", "radius-server host 192.0.2.1 key a\n",
        "radius-server key a\n", "aaa group server radius G\n server-private 192.0.2.1 key a\n",
        "aaa server radius dynamic-author\n server-key a\n",
        "aaa server radius dynamic-author\n client 192.0.2.1 server-key a\n"]),
    (change_cisco, "radius-server local\n nas 192.0.2.1 key a\n", [WEAK, "leap"]),
    (change_cisco, "eap profile P\n method md5\n method leap\n", ["eap-md5", "leap"]),
    (change_cisco, DTLS, [NAME]), (change_cisco, DTLS.replace("dtls", "tls"), [NAME]),
    *((change_cisco, text, [TKIP]) for text in [
        WLAN + " security wpa wpa1 ciphers tkip\n no shutdown\n", "dot11 ssid a\n authentication open eap methods\n",
        "dot11 ssid a\ninterface Dot11Radio0\n encryption mode ciphers aes-ccm tkip\n"]),
]


@pytest.mark.long
def test_every_change_closes_its_finding(tmp_path):
    applied = set()
    for change, text, risks in CHANGES:
        before = findings(write(tmp_path, "a", text))
        for finding in (by_id(before, risk) for risk in risks):
            after = ids(write(tmp_path, "a", change(text, finding)))
            assert not {finding["id"], REFUSED} & after and finding["locks_out"], (text, finding)
            applied.add(finding["change"])
    for name in CASES:
        for row in csv.DictReader((ROOT / f"data/changes/{name}.csv").read_text().splitlines()):
            change = row["lines"].replace("|", "\n")
            pattern = re.escape(change).replace(r"\{\}", ".*")
            assert not fill_in(change) or any(re.fullmatch(pattern, other) for other in applied), row


def test_the_public_cases():
    found = findings(shared("cases/audit/other-formats"))
    assert {OPEN, WEAK, TKIP} <= {finding["id"] for finding in found}
    said = json.loads(pqtoll("audit", shared("cases/audit/radsecproxy.conf"), "--json").stdout)
    assert [finding["line"] for finding in said["findings"] if finding["id"] == WEAK] == [6, 11]
