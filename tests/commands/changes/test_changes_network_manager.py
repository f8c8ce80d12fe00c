"""audit's changes to a NetworkManager profile. NetworkManager's own library must accept the result and keep each
line. The lines mean what those of test_changes_supplicant.py do, where they log in."""
import configparser
import pathlib
import subprocess

import pytest

from changes import placeholders
from daemons import certificates, stack
from trials import Auditor, is_row

pytestmark = pytest.mark.long

PEAP = ["eap=peap;", "phase2-auth=mschapv2"]
TRUSTED = [*PEAP, "ca-cert={here}/server-ca.pem", "domain-match=radius.test"]
# The row, the lines of [802-1x] and those of [wifi-security].
PROFILES = [
    ("no-server-validation", PEAP, []),
    ("no-server-validation", [*PEAP, "system-ca-certs=true", "ca-path=/etc/ssl/certs"], []),
    ("no-server-name", TRUSTED[:-1], []),
    ("anonymous-provisioning", ["eap=fast;", "phase2-auth=mschapv2", "phase1-fast-provisioning=1"], []),
    ("eap-md5", ["eap=md5;"], []),
    ("leap", ["eap=leap;"], []),
    ("leap", None, ["key-mgmt=ieee8021x", "auth-alg=leap", "leap-username=alice"]),
    ("classical-password-exchange", ["eap=pwd;"], []),
    ("password-in-classical-tunnel", TRUSTED, []),
    ("rsa-key-transport", TRUSTED, []),
    ("no-pq-key-exchange", TRUSTED, []),
    ("tls12-fallback", [*TRUSTED, "phase1-auth-flags=256"], []),
    ("broken-wifi-cipher", TRUSTED, ["key-mgmt=wpa-eap", "pairwise=tkip;"]),
    ("broken-wifi-cipher", TRUSTED, ["key-mgmt=ieee8021x"]),
]
ROWS = [f"networkmanager {row}" for row, _, _ in PROFILES]


def as_network_manager_reads(path):
    words = [*stack("trixie").command("nmcli"), "--offline", "connection", "modify", "connection.id", "campus"]
    result = subprocess.run(words, input=path.read_text(), capture_output=True, text=True)
    assert result.returncode == 0, result.stderr + path.read_text()
    profile = configparser.ConfigParser(interpolation=None)
    profile.read_string(result.stdout)
    return {key: value for section in profile.values() for key, value in section.items()}


@pytest.mark.slow
@pytest.mark.parametrize("row, eap, wifi", PROFILES)
def test_a_change_to_a_profile(row, eap, wifi):
    certificates()
    path = pathlib.Path("campus.nmconnection")
    lines = ["[connection]", "id=campus", "type=wifi", "[wifi]", "ssid=campus", "[wifi-security]",
             *(wifi or ["key-mgmt=wpa-eap"]), *(["[802-1x]", "identity=alice", "password=x", *eap] if eap else [])]
    path.write_text("\n".join(lines).format(here=pathlib.Path.cwd()) + "\n")
    as_network_manager_reads(path)
    [change] = Auditor([path], None, "trixie", False).follow(
        "no-server-validation" if row == "anonymous-provisioning" else row)
    assert "phase1-auth-flags" in change or is_row(change, f"networkmanager {row}")
    for name, value in placeholders().items():
        change = change.replace(name, str(value))
    wanted = dict(line.split("=", 1) for line in change.splitlines() if not line.startswith("#"))
    kept = as_network_manager_reads(path)
    assert {key: kept.get(key, "false") for key in wanted} == wanted
