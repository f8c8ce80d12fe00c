"""audit's changes to profiles for devices that cannot be run here. The changed profile must parse, and audit must find
it mended."""
import base64
import pathlib
import plistlib
import re

import pytest

from audits import der, eap_config, mobileconfig, wlan_profile
from daemons import certificates
from support import document
from trials import ROWS, is_row

pytestmark = pytest.mark.long


def tunnel(names="radius.test", root="ab cd", no_prompt="true"):
    method = (f"<EapTtls><ServerValidation><ServerNames>{names}</ServerNames><TrustedRootCAHash>{root}"
              f"</TrustedRootCAHash><DisablePrompt>{no_prompt}</DisablePrompt></ServerValidation>"
              "<Phase2Authentication><PAPAuthentication/></Phase2Authentication></EapTtls>")
    return re.sub("(?s)<Config>.*</Config>", f"<Config>{method}</Config>", wlan_profile().replace(">25<", ">21<"))


def windows_with(element, before, **options):
    return wlan_profile(**options).replace(before, element + before, 1)


def apple(**eap):
    trust = dict(PayloadCertificateAnchorUUID=["CA"], TLSTrustedServerNames=["radius.test"])
    return lambda ca: mobileconfig(ca, **{name: value for name, value in (trust | eap).items() if value}).decode()


TLS13 = dict(AcceptEAPTypes=[13], TLSMaximumVersion="1.3")
# For each row, the profile, given the CA.
PROFILES = {
    "windows no-server-validation": lambda ca: wlan_profile(perform="false", names="", root=""),
    "windows trust-prompt": lambda ca: wlan_profile(no_prompt="false"),
    "windows no-server-name": lambda ca: windows_with("<AcceptServerName>false</AcceptServerName>", "</PeapExt"),
    "windows classical-resumption": lambda ca: windows_with("<FastReconnect>true</FastReconnect>", "<PeapExt"),
    "windows broken-wifi-cipher": lambda ca: wlan_profile(cipher="TKIP"),
    "windows-tunnel no-server-validation": lambda ca: tunnel(names="", root=""),
    "windows-tunnel trust-prompt": lambda ca: tunnel(no_prompt="false"),
    "windows-tunnel no-server-name": lambda ca: tunnel(names=""),
    "eap-config no-server-validation": lambda ca: eap_config(b"", "<ServerID></ServerID>"),
    "eap-config no-server-name": lambda ca: eap_config(ca, "<ServerID></ServerID>"),
    "mobileconfig trust-prompt": apple(PayloadCertificateAnchorUUID=None, TLSTrustedServerNames=None),
    "mobileconfig anonymous-provisioning": apple(AcceptEAPTypes=[43], EAPFASTUsePAC=True, EAPFASTProvisionPAC=True,
                                                 EAPFASTProvisionPACAnonymously=True),
    "mobileconfig no-server-name": apple(TLSTrustedServerNames=None),
    "mobileconfig no-pq-key-exchange": apple(AcceptEAPTypes=[13]),
    "mobileconfig tls12-fallback": apple(**TLS13),
    "mobileconfig outer-identity": apple(**TLS13, TLSMinimumVersion="1.3"),
    "mobileconfig leap": apple(AcceptEAPTypes=[17]),
    "mobileconfig broken-wifi-cipher": lambda ca: apple()(ca).replace("WPA2", "WEP"),
}
FINDINGS = {"anonymous-provisioning": "no-server-validation", "outer-identity": "cannot-authenticate"}


def change_elements(text, lines):
    for line in lines:
        name = re.match(r"<(\w+)", line)[1]
        text, count = re.subn(rf"<{name}>[^<]*</{name}>", line, text)
        assert count, line
    return text


def change_keys(text, lines):
    profile = plistlib.loads(text.encode())
    wifi = profile["PayloadContent"][0]
    for key, value in plistlib.loads(f"<plist><dict>{''.join(lines)}</dict></plist>".encode()).items():
        (wifi if key in wifi else wifi["EAPClientConfiguration"])[key] = value
    return plistlib.dumps(profile).decode()


@pytest.mark.parametrize("row", [row for row in ROWS if row.startswith(("windows", "eap-config", "mobileconfig"))])
def test_a_change_to_a_profile(row):
    def audit(text):
        pathlib.Path("profile").write_text(text)
        return {finding["id"]: finding for finding in document("audit", "profile")["findings"]}

    certificates()
    ca, id = der(pathlib.Path("server-ca.pem")), FINDINGS.get(row.split()[1], row.split()[1])
    text = PROFILES[row](ca)
    finding = audit(text)[id]
    change = finding["change"]
    assert is_row(change, row) and finding["locks_out"] and finding["undo"]
    for name, value in [("YOUR.SERVER.NAME", "radius.test"), ("YOUR.REALM", "test"), ("YOUR CA'S THUMBPRINT", "ab cd"),
                        ("YOUR-CA-PAYLOAD-UUID", "CA"), ("YOUR-CA", base64.b64encode(ca).decode())]:
        change = change.replace(name, value)
    lines = [line for line in change.splitlines() if not line.startswith("<!--")]
    after = audit((change_keys if row.startswith("mobileconfig") else change_elements)(text, lines))
    assert not {id, "unreadable-file", "cannot-authenticate"} & set(after)
