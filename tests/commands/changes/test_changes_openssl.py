"""audit's changes to an OpenSSL configuration, under a server that leaves the setting to it."""
import pathlib

import pytest

from daemons import TLS13, certificates, freeradius_conf, hostapd_server_conf, openssl_cnf
from trials import Auditor, Trial, on_each_stack, run_trial
from wire_checks import (NEW, gets_in_classically, gets_in_on_rsa, gets_in_on_tls12, has_hybrid, lacks_hybrid,
                         lacks_tls13, lets_good_clients_in)

pytestmark = pytest.mark.long

BARE = "openssl_conf = main\n[main]\n"
FREERADIUS = dict(server="freeradius")

TRIALS = [
    Trial("openssl no-pq-key-exchange", ["MaxProtocol = TLSv1.2"], lacks_tls13),
    *[Trial(f"{format} tls12-fallback", [], gets_in_on_tls12) for format in ("openssl", "openssl-bare")],
    Trial("openssl default-groups", ["Groups = P-384"], lambda bench: bench.login("TLS", TLS13).group == "P-384",
          lambda bench: has_hybrid(bench) == (bench.on != "3.0"), finding="classical-key-exchange"),
    Trial("openssl classical-key-exchange", ["Groups = P-384"], lacks_hybrid,
          lambda bench: bench.login("PEAP", TLS13, on="3.0").accepted, tells_versions=True, stacks=NEW),
    *[Trial(f"{format} classical-fallback", [], gets_in_classically, sig="RSA-2048", tells_versions=True, stacks=NEW)
      for format in ("openssl", "openssl-bare")],
    Trial("openssl no-suite-b", ["CipherString = SUITEB192"], lacks_hybrid, finding="classical-key-exchange",
          sig="ECDSA-P384", stacks=NEW, options=FREERADIUS),
    *[Trial(f"{format} rsa-key-transport", [], gets_in_on_rsa, sig="RSA-2048", options=FREERADIUS)
      for format in ("openssl", "openssl-bare")],
]


@on_each_stack(TRIALS)
def test_a_change_to_openssl(trial, on):
    certificates(trial.sig)
    path = pathlib.Path("openssl.cnf")
    path.write_text(BARE if trial.row.startswith("openssl-bare") else openssl_cnf(*trial.lines))

    def start(bench):
        if trial.options:
            bench.freeradius(freeradius_conf('tls_max_version = "1.3"', 'ecdh_curve = ""'), on=on, openssl_conf=path)
        else:
            bench.hostapd(hostapd_server_conf("tls_flags=[ENABLE-TLSv1.3]"), on=on, openssl_conf=path)

    run_trial(trial, on, Auditor([path], None, on, trial.tells_versions), start, lets_good_clients_in, TRIALS)
