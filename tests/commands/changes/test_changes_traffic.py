"""The advice of analyze and probe, and check's against IP fragments, followed on real daemons."""
import json
import pathlib
import re
import shutil
import socket

import pytest

from changes import Editor
from daemons import OPENSSLS, RELEASES, SECRET, TLS13, USER, certificates, freeradius_conf
from radius_servers import attributes
from support import document
from analyses import analyze, findings, open_tap, read_tap
from trials import Auditor, Bench, access_request

pytestmark = pytest.mark.long

STACKS = pytest.mark.parametrize("on", OPENSSLS + RELEASES)
CONFIGURATION = pathlib.Path("radiusd.conf")
WITH13 = ['tls_max_version = "1.3"', 'ecdh_curve = ""']
CONTROLLER_BYTES = 432


def settings_in(fix):
    return re.findall(r'\b\w+_\w+ = (?:"[^"]*"|\w+)', fix)


def captured(on, act):
    """The frames of what `act` does to the server, on a path with the MTU of Ethernet."""
    with Bench(on, is_changed=False) as bench:
        bench.run(shutil.which("ip", path="/usr/sbin:/sbin:/usr/bin"), "link", "set", "lo", "mtu", 1500, check=True)
        bench.freeradius(CONFIGURATION, on=on)
        tap = open_tap(bench)
        tap.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 20)
        assert act(bench)
        return list(read_tap(tap))


def change(section, *settings):
    assert settings
    Editor(CONFIGURATION).enter(section).set(*settings).save()


@STACKS
@pytest.mark.parametrize("id, client", [("downgrade", "3.5"), ("classical-key-exchange", "3.0")])
def test_analyze_on_the_key_exchange(id, client, on):
    """The hybrid also takes OpenSSL 3.5 on both sides, as the advice says. Without it nobody is locked out."""
    certificates()
    CONFIGURATION.write_text(freeradius_conf())
    before = findings(analyze(captured(on, lambda bench: bench.login("TLS", TLS13, on=client).accepted)))
    change("tls-config", *settings_in(before[id]["fix"]))
    after = analyze(captured(on, lambda bench: bench.login("TLS", TLS13).accepted))
    assert after["cells"][0]["negotiated"]["kem"] == ("X25519" if on == "3.0" else "X25519MLKEM768")
    assert on == "3.0" or id not in findings(after)
    captured(on, lambda bench: bench.login("PEAP", on="3.0").accepted)


@STACKS
def test_analyze_on_rsa_key_transport(on):
    def frames():
        return captured(on, lambda bench: bench.login("PEAP", 'openssl_ciphers="AES128-SHA:ECDHE"').accepted)

    certificates("RSA-2048")
    CONFIGURATION.write_text(freeradius_conf())
    change("tls-config", *settings_in(findings(analyze(frames()))["rsa-key-transport"]["fix"]))
    assert "rsa-key-transport" not in findings(analyze(frames()))


@STACKS
def test_analyze_on_message_authenticator(on):
    certificates()
    CONFIGURATION.write_text(freeradius_conf())
    before = findings(analyze(captured(on, lambda bench: bench.accepts(access_request(signed=False)))))
    change("client", *settings_in(before["no-message-authenticator"]["fix"]))
    captured(on, lambda bench: bench.accepts(access_request()) and not bench.accepts(access_request(signed=False), 1))
    # 3.2.1 leaves the attribute out of its own answers without EAP, which is why the advice asks for an upgrade.
    after = findings(analyze(captured(on, lambda bench: bench.accepts(access_request()))))
    assert on in OPENSSLS or "no-message-authenticator" not in after


def behind_a_controller(on, *lines):
    """The frames of a log-in whose Access-Requests have 432 bytes of attributes beside EAP-Message."""
    def requests(frames):
        return [frame[42:] for frame in frames if frame[36:38] == (1812).to_bytes(2, "big")]

    def added(request):
        return sum(2 + len(value) for kind, value in attributes(request) if kind != 79)

    plain = captured(on, lambda bench: bench.login("TLS", "fragment_size=500").accepted)
    missing = CONTROLLER_BYTES - max(map(added, requests(plain)))
    words = [f"-N25:x:{'00' * (size - 2)}" for size in (missing // 2, missing - missing // 2)]
    frames = captured(on, lambda bench: bench.login("TLS", TLS13, *lines, words=words).accepted)
    assert has_ip_fragments(frames) or max(map(added, requests(frames))) == CONTROLLER_BYTES
    return frames


def has_ip_fragments(frames):
    return any(frame[20] & 0x20 for frame in frames)


def large_chains():
    certificates("ECDSA-P384", "--intermediates", 3)


@STACKS
def test_check_on_ip_fragments(on):
    large_chains()
    CONFIGURATION.write_text(freeradius_conf(*WITH13))
    words = ["check", "--server-chain", "server.pem", "--client-chain", "client.pem", "--server", "freeradius-3.2.1",
             "--supplicant", "wpa_supplicant-2.10"]
    size = re.search(r"fragment size to (\d+)", findings(document(*words))["ip-fragmentation"]["fix"])[1]
    assert has_ip_fragments(behind_a_controller(on))
    assert not has_ip_fragments(behind_a_controller(on, f"fragment_size={size}"))
    assert "ip-fragmentation" not in findings(document(*words, "--client-fragment", size))


@STACKS
def test_analyze_on_ip_fragments_in_both_directions(on):
    large_chains()
    CONFIGURATION.write_text(freeradius_conf(*WITH13, "fragment_size = 3000"))
    # Framed-MTU would cap the server's fragments.
    Editor(CONFIGURATION).enter("authorize").add("update request {", "&Framed-MTU !* ANY", "}").save()
    fix = findings(analyze(behind_a_controller(on)))["ip-fragmentation"]["fix"]
    sizes = {place: size for size, place in re.findall(r"fragment_size to (\d+) or less \w+ the (clients|server)", fix)}
    change("tls-config", f"fragment_size = {sizes['server']}")
    frames = behind_a_controller(on, f"fragment_size={sizes['clients']}")
    assert not has_ip_fragments(frames) and not {"ip-fragmentation", "framed-mtu"} & set(findings(analyze(frames)))


@pytest.mark.parametrize("on", OPENSSLS)
def test_the_lines_that_audit_gives_close_what_probe_finds(on):
    """probe says what to do in words. audit gives the lines for the same finding."""
    def probe():
        with Bench(on, is_changed=False) as bench:
            bench.freeradius(CONFIGURATION, on=on)
            assert bench.login("PEAP", TLS13).accepted
            return set(findings(json.loads(bench.probe("--json", "--user", USER, "--ca", "server-ca.pem",
                                                       "--server-name", "radius.test",
                                                       "--kem", "X25519MLKEM768,X25519,P-256", secret=SECRET))))

    certificates("RSA-2048")
    CONFIGURATION.write_text(freeradius_conf("cache {", "enable = yes", "name = eap", "persist_dir = .", "}",
                                             eap="md5 {\n}\ngtc {\n}\npwd {\ngroup = 19\nserver_id = a\n}"))
    rounds = [["eap-md5", "password-without-tunnel", "classical-password-exchange", "rsa-key-transport",
               "classical-resumption", "no-pq-key-exchange"], ["tls12-fallback", "classical-key-exchange"],
              ["classical-fallback"]]
    found = probe()
    for ids in rounds if on != "3.0" else [rounds[0], rounds[1][:1]]:
        assert set(ids) <= found
        for id in ids:
            assert Auditor([CONFIGURATION], "freeradius", on, True).follow(id), id
        found = probe()
        assert not set(ids) & found
    assert on == "3.0" or "password-in-classical-tunnel" not in found
