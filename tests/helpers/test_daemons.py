"""tests/helpers/daemons.py itself, on which the tests of advice and of the audit's verdicts rest."""
import json

import pytest

from daemons import (OPENSSLS, RELEASES, SECRET, TLS13, Network, authenticator_conf, certificates, freeradius_conf,
                     hostapd_server_conf, stack, stock_freeradius, supplicant_conf)

pytestmark = pytest.mark.long


@pytest.mark.parametrize("on", OPENSSLS + RELEASES)
@pytest.mark.parametrize("program", ["freeradius", "hostapd"])
def test_the_library_decides_the_group(program, on):
    certificates()
    text = (freeradius_conf('tls_max_version = "1.3"', 'ecdh_curve = ""') if program == "freeradius"
            else hostapd_server_conf("tls_flags=[ENABLE-TLSv1.3]"))
    with Network() as network:
        server = getattr(network, program)(text, on=on)
        assert server.started and server.openssl == stack(on).openssl, server.log
        new, old = network.eapol_test(supplicant_conf("TLS", TLS13)), network.eapol_test(supplicant_conf("PEAP"), on=on)
        assert (new.accepted, new.version, new.group) == (True, "1.3", "X25519" if on == "3.0" else "X25519MLKEM768")
        assert (old.accepted, old.method, old.version, old.group) == (True, "PEAP", "1.2", "X25519")
        assert not network.eapol_test(supplicant_conf("PEAP", 'password="wrong"')).accepted


def test_a_daemon_that_does_not_start():
    certificates()
    with Network() as network:
        server = network.freeradius(freeradius_conf('ecdh_curve = "X25519MLKEM768:P-256"'), on="3.0")
        assert not server.started and "Unknown ecdh_curve" in server.log


@pytest.mark.parametrize("on", OPENSSLS + RELEASES)
def test_the_stock_folder(on):
    certificates("RSA-2048")
    with Network() as network:
        server = network.freeradius(stock_freeradius(on=on), on=on)
        assert server.started, server.log
        login = network.eapol_test(supplicant_conf("PEAP", 'openssl_ciphers="kRSA"'), secret="testing123")
        assert (login.accepted, login.version, login.group) == (True, "1.2", "RSA")


def test_a_wired_port_behind_a_proxy_and_a_probe():
    certificates("ML-DSA-44")
    proxy = (f"ListenUDP 127.0.0.1:1645\nclient 127.0.0.1 {{\ntype udp\nsecret {SECRET}\n}}\n"
             f"server 127.0.0.1 {{\ntype udp\nsecret {SECRET}\n}}\nrealm * {{\nserver 127.0.0.1\n}}\n")
    with Network() as network:
        for daemon in (network.freeradius(freeradius_conf('tls_max_version = "1.3"', 'ecdh_curve = ""')),
                       network.radsecproxy(proxy), network.hostapd(authenticator_conf(port=1645))):
            assert daemon.started, daemon.log
        login = network.wpa_supplicant(supplicant_conf("TLS", TLS13))
        assert (login.accepted, login.group) == (True, "X25519MLKEM768")
        assert json.loads(network.probe("--json", "--pki", ".", "--kem", "X25519MLKEM768"))["findings"]
