"""Checks that a client can make of any server that trials.py has started."""
from daemons import TLS13, openssl_cnf

NEW = ("3.5", "trixie", "sid")
CLASSICAL = openssl_cnf("Groups = X25519:P-256:P-384")
WORDS = {"guessable-secret": "testing123", "wordlike-secret": "PurpleMonkeyDishwasher"}


def lets_good_clients_in(bench):
    return bench.login("TLS", TLS13).accepted and bench.login("PEAP", TLS13).accepted


def lacks_tls13(bench):
    login = bench.login("TLS", TLS13)
    assert login.accepted, login.log
    return login.version != "1.3"


def has_hybrid(bench):
    login = bench.login("TLS", TLS13)
    assert login.accepted, login.log
    return login.group == "X25519MLKEM768"


def lacks_hybrid(bench):
    return not has_hybrid(bench)


def gets_in_on_tls12(bench):
    return bench.login("PEAP").accepted


def gets_in_classically(bench):
    return gets_in_on_tls12(bench) or bench.login("TLS", TLS13, openssl_conf=CLASSICAL).accepted


def gets_in_on_rsa(bench):
    login = bench.login("PEAP", 'openssl_ciphers="kRSA"')
    return login.accepted and login.group == "RSA"


def resumes(bench):
    login = bench.login(words=["-r1"])
    assert login.accepted, login.log
    return login.resumed


def bare(method):
    return lambda bench: bench.login(method, words=["-n"]).accepted


def takes_secret(secret):
    return lambda bench: bench.login(secret=secret, timeout_s=bench.patience_s).accepted
