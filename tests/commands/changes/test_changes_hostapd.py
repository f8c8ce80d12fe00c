"""audit's changes to hostapd, as a RADIUS server and as an authenticator."""
import hmac
import pathlib
import socket

import pytest

from changes import NEW_SECRET
from daemons import (PASSWORD, SECRET, TLS13, USER, authenticator_conf, certificates, freeradius_conf,
                     hostapd_server_conf, supplicant_conf)
from radius_servers import attributes
from trials import REJECT, STRANGER, Auditor, Trial, on_each_stack, run_trial
from wire_checks import (NEW, WORDS, bare, gets_in_classically, gets_in_on_rsa, gets_in_on_tls12, has_hybrid,
                         lacks_hybrid, lacks_tls13, lets_good_clients_in, resumes, takes_secret)

pytestmark = pytest.mark.long

WITH13 = "tls_flags=[ENABLE-TLSv1.3]"


def only_for_user(method):
    return dict(users=f'"{USER}" {method} "{PASSWORD}"\n* PEAP')


def certificate_and_other_users_work(bench):
    return bench.login().accepted and bench.login("PEAP", 'anonymous_identity="anonymous"').accepted


SERVER_TRIALS = [
    Trial("hostapd no-pq-key-exchange", [], lacks_tls13),
    Trial("hostapd no-pq-key-exchange", ["tls_flags=[DISABLE-TLSv1.0][DISABLE-TLSv1.3]"], lacks_tls13),
    Trial("hostapd tls12-fallback", [WITH13], gets_in_on_tls12),
    Trial("hostapd default-groups", [WITH13, "openssl_ecdh_curves=P-384"],
          lambda bench: bench.login("TLS", TLS13).group == "P-384",
          lambda bench: has_hybrid(bench) == (bench.on != "3.0") and bench.login("PEAP").accepted,
          finding="classical-key-exchange"),
    Trial("hostapd classical-key-exchange", [WITH13, "openssl_ecdh_curves=P-384"], lacks_hybrid,
          lambda bench: bench.login("PEAP", TLS13, on="3.0").accepted, tells_versions=True, stacks=NEW),
    Trial("hostapd classical-fallback", [WITH13, "openssl_ecdh_curves=X25519MLKEM768:P-256"], gets_in_classically,
          sig="RSA-2048", tells_versions=True, stacks=NEW),
    Trial("hostapd no-suite-b", [WITH13, "openssl_ciphers=SUITEB192"], lacks_hybrid, finding="classical-key-exchange",
          sig="ECDSA-P384", stacks=NEW),
    *[Trial("hostapd rsa-key-transport", lines, gets_in_on_rsa, gets_in_on_tls12, sig="RSA-2048")
      for lines in ([], ["openssl_ciphers=AES256-SHA"])],
    Trial("hostapd classical-resumption", ["tls_session_lifetime=3600"], resumes),
    Trial("hostapd public-client-ca", ["ca_cert=/etc/ssl/certs/ca-certificates.crt"],
          lambda bench: bench.login("TLS", *STRANGER).accepted),
    *[Trial("hostapd-clients guessable-secret", [], takes_secret(secret),
            lambda bench: bench.login(secret=NEW_SECRET).accepted, finding=finding, options=dict(secret=secret))
      for finding, secret in WORDS.items()],
    Trial("hostapd-users eap-md5", [], bare("MD5"), certificate_and_other_users_work, options=only_for_user("MD5")),
    Trial("hostapd-users eap-md5", [], bare("MD5"), options=only_for_user("MD5,TLS,PEAP")),
    Trial("hostapd-users password-without-tunnel", [], bare("MSCHAPV2"), certificate_and_other_users_work,
          options=only_for_user("MSCHAPV2")),
    Trial("hostapd-users classical-password-exchange", [], bare("PWD"), certificate_and_other_users_work,
          options=only_for_user("PWD")),
    Trial("hostapd-users password-in-classical-tunnel", [], gets_in_on_tls12, lambda bench: bench.login().accepted,
          options=dict(users="* PEAP,TTLS")),
]


@on_each_stack(SERVER_TRIALS)
def test_a_change_to_the_server(trial, on):
    certificates(trial.sig)
    path = pathlib.Path("hostapd.conf")
    path.write_text(hostapd_server_conf(*trial.lines, **trial.options))

    def start(bench):
        if trial.finding == "public-client-ca":
            bench.trust_stranger_as_public()
        bench.hostapd(path, on=on)

    run_trial(trial, on, Auditor([path], "hostapd", on, trial.tells_versions), start, lets_good_clients_in, TRIALS)


def answers_identity(bench):
    """A station's EAPOL-Start and Identity, without the two seconds that wpa_supplicant waits."""
    station = bench.socket(socket.AF_PACKET, socket.SOCK_DGRAM, socket.htons(0x888e))
    station.settimeout(60)
    group = ("sta0", 0x888e, 0, 0, bytes.fromhex("0180c2000003"))
    station.bind(group[:2])
    station.sendto(b"\x01\x01\0\0", group)
    while (request := station.recv(2000))[4] != 1:
        pass
    station.sendto(bytes([1, 0, 0, 6, 2, request[5], 0, 6, 1]) + b"a", group)


def heeds_unsigned_answer(bench):
    hostapd = bench.daemons[0]
    with bench.answering(1812, REJECT, signed=False):
        answers_identity(bench)
        return "FAILURE" in hostapd.wait_for("CTRL-EVENT-EAP-FAILURE|did not have correct Message-Auth|Missing Mess")[0]


def signs_with(secret):
    def check(bench):
        server = bench.socket()
        server.settimeout(60)
        server.bind(("127.0.0.1", 1812))
        answers_identity(bench)
        with server:
            packet = server.recv(4096)
        signature = dict(attributes(packet))[80]
        return hmac.digest(secret.encode(), packet.replace(signature, bytes(16)), "md5") == signature
    return check


def port_opens(secret=SECRET):
    def check(bench):
        server = bench.freeradius(freeradius_conf(secret=secret))
        login = bench.wpa_supplicant(supplicant_conf())
        server.stop()
        bench.daemons[0].stop()
        bench.hostapd(pathlib.Path("hostapd.conf"), "-d", on=bench.on)
        del bench.daemons[:-1]
        return login.accepted
    return check


def settings(bench):
    """What hostapd made of its file. A wire has no cipher to look at."""
    control = bench.socket(socket.AF_UNIX)
    control.bind("")
    control.settimeout(60)
    control.sendto(b"GET_CONFIG", "control/ap0")
    return dict(line.split("=", 1) for line in control.recv(4096).decode().splitlines())


def keeps(management):
    return lambda bench: [settings(bench)[name].strip() for name in ("key_mgmt", "group_cipher", "rsn_pairwise_cipher")
                          ] == [management, "CCMP", "CCMP"]


RADIO = ["ssid=campus", "ctrl_interface=control"]
PORT_TRIALS = [
    *[Trial("hostapd guessable-secret", [], signs_with(secret), port_opens(NEW_SECRET), finding=finding,
            options=dict(secret=secret)) for finding, secret in WORDS.items()],
    # The setting acts on answers about MAC addresses, which only a radio asks for.
    Trial("hostapd no-message-authenticator", ["radius_require_message_authenticator=0"], None, port_opens(),
          stacks=["sid"]),
    Trial("hostapd upgrade-for-message-authenticator", ["macaddr_acl=2"], heeds_unsigned_answer, port_opens(),
          finding="no-message-authenticator", from_stack="3.5", stacks=["sid"]),
    *[Trial("hostapd broken-wifi-cipher", [*RADIO, f"wpa_key_mgmt={management}", *lines],
            lambda bench: "TKIP" in str(settings(bench)), keeps(management))
      for management, lines in [("WPA-EAP", ["wpa=3", "wpa_pairwise=TKIP", "rsn_pairwise=CCMP"]),
                                ("WPA-EAP WPA-EAP-SHA256", ["wpa=2", "rsn_pairwise=CCMP", "group_cipher=TKIP"])]],
]
TRIALS = SERVER_TRIALS + PORT_TRIALS


@on_each_stack(PORT_TRIALS)
def test_a_change_to_the_authenticator(trial, on):
    certificates()
    path = pathlib.Path("hostapd.conf")
    path.write_text(authenticator_conf(*trial.lines, **trial.options))
    run_trial(trial, on, Auditor([path], "hostapd", on, trial.tells_versions),
              lambda bench: bench.hostapd(path, "-d", on=bench.on), None, TRIALS)
