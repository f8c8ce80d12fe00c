"""Times audit on 10,000 profiles, and advise on every suite."""
import base64
import json
import pathlib
import plistlib
import ssl
import subprocess
import sys
import tempfile
import time

from harness import PQTOLL

PROFILES = 10000
TARGET_S = 10


def timed(*words: str) -> tuple[float, str]:
    began = time.perf_counter()
    output = subprocess.run([str(PQTOLL), *words, "--quiet"], check=True, capture_output=True, text=True).stdout
    return time.perf_counter() - began, output


def profile(number: int, ca_path: pathlib.Path, ca: bytes) -> bytes:
    """Alternates five formats. Each embedded CA differs in its signature's last bytes, so that no cache helps."""
    own_ca = ca[:-2] + number.to_bytes(2, "big")
    name = f"net{number}"
    wifi = {"SSID_STR": name, "EAPClientConfiguration": {"AcceptEAPTypes": [25], "PayloadCertificateAnchorUUID": ["a"]}}
    texts = [
        f'network={{\nssid="{name}"\neap=PEAP\nca_cert="{ca_path}"\n}}\n',
        f"[connection]\nid={name}\n[802-1x]\neap=ttls;\nca-cert={ca_path}\n",
        f"<WLANProfile><name>{name}</name><EapHostConfig><EapMethod><Type>25</Type></EapMethod><EapType>"
        "<ServerValidation/><Eap><Type>26</Type></Eap></EapType></EapHostConfig></WLANProfile>",
        "<EAPIdentityProviderList><AuthenticationMethod><EAPMethod><Type>21</Type></EAPMethod><ServerSideCredential>"
        f"<CA>{base64.b64encode(own_ca).decode()}</CA></ServerSideCredential></AuthenticationMethod>"
        "</EAPIdentityProviderList>",
        plistlib.dumps({"PayloadContent": [wifi, {"PayloadUUID": "a", "PayloadContent": own_ca}]}).decode(),
    ]
    return texts[number % len(texts)].encode()


def main() -> int:
    with tempfile.TemporaryDirectory() as name:
        folder = pathlib.Path(name)
        timed("pki", "--sig", "RSA-2048", "--out", str(folder / "pki"))
        ca_path = folder / "pki/server-ca.pem"
        ca = ssl.PEM_cert_to_DER_cert(ca_path.read_text())
        (folder / "profiles").mkdir()
        for number in range(PROFILES):
            (folder / f"profiles/{number}").write_bytes(profile(number, ca_path, ca))
        audit_s, output = timed("audit", str(folder / "profiles"), "--json")
    result = json.loads(output)
    read = sum(file["format"] not in (None, "included") for file in result["files"])
    found = len(result["findings"])
    print(f"audit: {read:,} profiles, {found:,} findings: {audit_s:.1f} s (target: under {TARGET_S} s)")
    advise_s, output = timed("advise", "--policy", "any", "--level", "1", "--json")
    print(f"advise: {len(json.loads(output)['suites']):,} suites: {advise_s:.1f} s (target: under {TARGET_S} s)")
    return int(read != PROFILES)


if __name__ == "__main__":
    sys.exit(main())
