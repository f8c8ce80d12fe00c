"""Configurations for the tests of audit, and helpers that query its findings."""
import base64
import plistlib
import ssl

from support import document

PASSWORD = "hunter2-of-the-tests"
SECRET = "k3Vq9ZxT7mW2pL8dR5yB6nHc"
TLS13_ONLY = "tls_disable_tlsv1_0=1 tls_disable_tlsv1_1=1 tls_disable_tlsv1_2=1 tls_disable_tlsv1_3=0"


def write(folder, name, text):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode() if isinstance(text, str) else text)
    return path


def findings(*words, **options):
    """The findings, none of which may hold a secret."""
    result = document("audit", *words, **options)
    assert PASSWORD not in str(result) and SECRET not in str(result)
    return result["findings"]


def ids(*words, **options):
    return {finding["id"] for finding in findings(*words, **options)}


def by_id(found, name):
    [finding] = [finding for finding in found if finding["id"] == name]
    return finding


def der(path):
    return ssl.PEM_cert_to_DER_cert(path.read_text())


def network(*lines):
    return "network={\n" + "".join(f"\t{line}\n" for line in lines) + "}\n"


def eap_module(*lines, methods=("tls",)):
    """The lines start on line 3."""
    sections = "".join(f"  {method} {{\n    tls = common\n  }}\n" for method in methods)
    return "eap {\n  tls-config common {\n" + "".join(f"    {line}\n" for line in lines) + "  }\n" + sections + "}\n"


def openssl_cnf(*lines):
    """The lines start on line 7."""
    return "openssl_conf = a\n[a]\nssl_conf = b\n[ b ]\nsystem_default = c\n[c]\n" + "\n".join(lines) + "\n"


def keyfile(*lines):
    """The lines start on line 6."""
    return "[connection]\nid=Campus\n[wifi-security]\nkey-mgmt=wpa-eap\n[802-1x]\n" + "\n".join(lines) + "\n"


def wlan_profile(perform="true", no_prompt="true", names="radius.test", root="ab cd", inner=26, cipher="AES"):
    return f"""<?xml version="1.0"?>
<WLANProfile xmlns="http://www.microsoft.com/networking/WLAN/profile/v1"><name>Campus</name><MSM><security>
<authEncryption><authentication>WPA2</authentication><encryption>{cipher}</encryption><useOneX>true</useOneX>
</authEncryption><OneX><EAPConfig><EapHostConfig xmlns:c="urn:common"><EapMethod><c:Type>25</c:Type></EapMethod>
<Config><Eap><Type>25</Type><EapType><ServerValidation>
<DisableUserPromptForServerValidation>{no_prompt}</DisableUserPromptForServerValidation>
<ServerNames>{names}</ServerNames><TrustedRootCA>{root}</TrustedRootCA></ServerValidation>
<Eap><Type>{inner}</Type><EapType><PerformServerValidation>true</PerformServerValidation></EapType></Eap>
<PeapExtensions><PerformServerValidation>{perform}</PerformServerValidation></PeapExtensions>
</EapType></Eap></Config></EapHostConfig></EAPConfig></OneX></security></MSM></WLANProfile>
"""


def mobileconfig(ca, form=plistlib.FMT_XML, **eap):
    wifi = {"PayloadType": "com.apple.wifi.managed", "SSID_STR": "Campus", "EncryptionType": "WPA2",
            "EAPClientConfiguration": {"AcceptEAPTypes": [25], "UserPassword": PASSWORD, **eap}}
    root = {"PayloadType": "com.apple.security.root", "PayloadUUID": "CA", "PayloadContent": ca}
    return plistlib.dumps({"PayloadContent": [wifi, root]}, fmt=form)


def eap_config(ca, name="<ServerID>radius.test</ServerID>"):
    return f"""<?xml version="1.0" encoding="utf-8"?>
<EAPIdentityProviderList><EAPIdentityProvider><AuthenticationMethods><AuthenticationMethod>
<EAPMethod><Type>21</Type></EAPMethod>
<ServerSideCredential><CA>{base64.b64encode(ca).decode()}</CA>{name}</ServerSideCredential>
<ClientSideCredential><Password>{PASSWORD}</Password></ClientSideCredential>
<InnerAuthenticationMethod><NonEAPAuthMethod><Type>1</Type></NonEAPAuthMethod></InnerAuthenticationMethod>
</AuthenticationMethod></AuthenticationMethods></EAPIdentityProvider></EAPIdentityProviderList>
"""
