"""pqtoll load, against the real servers and against a path that spoils their replies."""
import os
import pathlib
import random
import socket
import sqlite3
import subprocess
import sys
import threading
import time

import pytest

from radius_servers import Server, attributes, client_flights, closed_port, eap_of, relay, reply
from support import PQTOLL, document, finding_ids, pqtoll, refusal

pytestmark = pytest.mark.long

LIGHT = ["--sig", "ECDSA-P256", "--kem", "X25519"]


def own(*words):
    return document("load", "--baseline", "none", "--meter", "none", *words)


@pytest.fixture
def server():
    with Server(*LIGHT) as running:
        yield running


def against(server, address, *words):
    result = document("load", "--target", address, "--secret-file", "secret", "--pki", server.folder, "--meter", "none",
                      *words)
    return result["cells"][0], finding_ids(result)


@pytest.mark.parametrize("name", ["freeradius", "hostapd"])
def test_every_method_passes_full_and_resumed(name):
    cells = own("--server", name, "--method", "tls,ttls-pap,ttls-mschapv2,peap", "--session", "full,resumed",
                "--clients", 3, "--runs", 6)["cells"]
    assert len(cells) == 8
    for cell in cells:
        resumed = cell["session"] == "resumed"
        assert (cell["completed"], cell["failure"], cell["basis"]) == (6, None, "measured")
        assert cell["negotiated"] == {"tls": "1.3", "kem": "X25519MLKEM768", "sig": None if resumed else "ML-DSA-65",
                                      "resumed": resumed}
        assert cell["cpu_ms"]["server"] > 0 and cell["load"]["most_open"] == 3
        parts = cell["ms"]["client"]["mean"] + cell["ms"]["server"]["mean"]
        assert parts == pytest.approx(cell["ms"]["total"]["mean"], 1e-4)


def test_the_client_puts_on_the_wire_what_wpa_supplicant_does():
    real = document("wifi", "--link", "wired", "--runs", 1, "--baseline", "none", "--meter", "none")["cells"][0]
    ours = own("--runs", 1)["cells"][0]
    assert ours["round_trips"] == real["round_trips"]
    assert ours["bytes_up"] == pytest.approx(real["bytes_up"], abs=30)


def test_radsec_opens_the_connections_that_the_identifiers_need():
    cell = own(*LIGHT, "--transport", "radsec", "--arrivals", "1000000/s", "--runs", 70)["cells"][0]
    assert (cell["completed"], cell["load"]["radius"]["source_ports"]) == (70, 2)


def test_tls_1_2_with_every_method():
    with Server(*LIGHT, "--session", "resumed", edits=[('"1.3"', '"1.2"')], groups="X25519:P-256") as old:
        for method in ["tls", "ttls-pap", "ttls-mschapv2", "peap"]:
            cell, _ = against(old, old.address, "--method", method, "--password-file", "password", "--runs", 2,
                              "--resume", "50%")
            assert (cell["completed"], cell["negotiated"]["tls"]) == (2, "1.2")
        assert against(old, old.address, "--kem", "P-256")[0]["failure"]["id"] == "downgrade"
    assert " on TLS 1.2 " in pqtoll("report").stdout


def test_a_share_is_resumed():
    assert own(*LIGHT, "--resume", "25%", "--runs", 20)["cells"][0]["session"] == "mixed"
    assert sqlite3.connect("pqtoll.db").execute("SELECT sum(resumed), count(failure) FROM samples").fetchone() == (5, 0)


def test_field_report_13_rates_are_per_second_of_wall_time():
    cell = own(*LIGHT, "--arrivals", "20/s", "--duration", "1s")["cells"][0]
    assert cell["attempts"] == cell["completed"] == 20 and cell["wall_s"] >= 1
    assert cell["per_second"] == pytest.approx(20 / cell["wall_s"], 1e-3)
    assert cell["per_second"] < 0.5 * 1000 / (cell["cpu_ms"]["client"] + cell["cpu_ms"]["server"])


@pytest.mark.smoke
def test_a_closed_loop_ends_with_its_duration():
    result = own(*LIGHT, "--clients", 2, "--duration", "300ms")
    assert result["cells"][0]["wall_s"] > 0.29 and "unfinished-run" not in finding_ids(result)
    with sqlite3.connect("pqtoll.db") as database:
        starts = [start for start, in database.execute("SELECT started_unix_ns FROM samples ORDER BY 1")]
    # Only each client's last attempt may have been decided on in time and begun late.
    assert all(start - starts[0] <= 300e6 for start in starts[:-2])
    assert "2 at once" in pqtoll("report").stdout


def test_the_servers_limit_on_a_flight_is_named_and_no_load_follows():
    cell = own("--sig", "ML-DSA-87", "--intermediates", 1, "--runs", 1000)["cells"][0]
    assert (cell["attempts"], cell["failure"]["id"]) == (1, "flight-too-large")


def test_a_full_table_of_sessions_is_told_from_cryptography():
    with Server(*LIGHT, edits=[("max_sessions = 65536", "max_sessions = 4")]) as small:
        cell, found = against(small, small.address, "--clients", 16, "--runs", 32)
    assert cell["load"]["bottleneck"] == "server-limit" and "server-limit" in found
    assert cell["load"]["failures"]["rejected"] == 32 - cell["completed"] > 0


def test_a_hello_that_the_warm_up_got_through_is_not_blamed(server):
    accepts = []

    def reject_hellos(request, answer):
        accepts.extend([answer] if answer[0] == 2 else [])
        is_hello = [flight[0] for flight in client_flights([request])] == [22]
        failure = (79, bytes([4, eap_of(request)[1], 0, 4]))
        return [reply(3, request, [failure], server.secret) if len(accepts) >= 4 and is_hello else answer]

    with relay(server, down=reject_hellos) as address:
        cell, _ = against(server, address, "--runs", 2, "--kem", "X25519")
    assert cell["load"]["failures"] == {"rejected": 2} and "took in the warm-up" in cell["failure"]["message"]


def test_max_requests_is_told_from_cryptography():
    real = pqtoll("exec", "sh", "-c", "command -v freeradius").stdout.strip()
    script = pathlib.Path("own/freeradius")
    script.parent.mkdir()
    script.write_text(f"""#!/bin/sh
[ -f radiusd.conf ] && sed -i 's/^max_requests.*/max_requests = 64/' radiusd.conf
exec '{PQTOLL}' exec '{real}' "$@"
""")
    script.chmod(0o755)
    result = own(*LIGHT, "--daemons", "own", "--clients", 16, "--runs", 32, "--timeout", "1s")
    assert result["cells"][0]["load"]["bottleneck"] == "server-limit"
    assert "Raise max_requests." in [finding["fix"] for finding in result["findings"]]


@pytest.mark.alone
def test_a_slow_generator_says_so():
    """The client's signature costs tens of times what the server spends on it."""
    pqtoll("pki", "--sig", "ECDSA-P256", "--out", "server")
    pqtoll("pki", "--sig", "SLH-DSA-SHA2-128f", "--ca-sig", "ECDSA-P256", "--out", "pki")
    for name in "server.pem", "server.key", "server-ca.pem":
        os.replace(f"server/{name}", f"pki/{name}")
    result = own("--pki", "pki", "--server", "hostapd", "--clients", 40, "--runs", 40)
    cell, = result["cells"]
    assert (cell["completed"], cell["load"]["bottleneck"]) == (40, "generator")
    assert "generator-bound" in finding_ids(result)


def test_a_busy_machine_is_named():
    def confine():
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])

    with subprocess.Popen([sys.executable, "-c", "while True: pass"], preexec_fn=confine) as rival:
        try:
            result = document("load", *LIGHT, "--baseline", "none", "--clients", 8, "--runs", 80, preexec_fn=confine)
        finally:
            rival.kill()
    assert "machine-busy" in finding_ids(result)


def test_a_capacity_that_the_clients_bound_is_a_lower_bound(server):
    with relay(server) as address:
        cell, found = against(server, address, "--find-capacity", "--p99", "60s", "--clients", 1, "--runs", 100,
                              "--duration", "30s")
    assert cell["capacity"]["per_second"] > 0 and "not-saturated" in found


@pytest.mark.slow
def test_hostapds_thousand_sessions():
    result = own(*LIGHT, "--server", "hostapd", "--arrivals", "1000000/s", "--runs", 1500, "--retry", "300ms",
                 "--timeout", 30)
    assert {"server-limit", "datagrams-dropped"} <= finding_ids(result)


@pytest.mark.slow
def test_the_capacity_is_the_fastest_step_that_kept_the_percentile():
    cell = own(*LIGHT, "--find-capacity", "--p99", "2s", "--duration", "1s")["cells"][0]
    capacity = cell["capacity"]
    kept = [step["arrivals"] for step in capacity["steps"] if step["arrivals"] and step["passed"]]
    assert capacity["per_second"] == max(kept) <= capacity["saturated_per_second"]
    assert cell["ms"]["total"]["p99"] <= 2000 and cell["attempts"] >= 100
    result = own(*LIGHT, "--find-capacity", "--p99", "1us", "--duration", "100ms")
    assert result["cells"][0]["capacity"]["per_second"] is None and "no-capacity" in finding_ids(result)


def test_over_ipv6(server):
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        pytest.skip("this machine's loopback has no IPv6")
    with relay(server, host="::1") as address:
        assert against(server, address, "--runs", 3)[0]["completed"] == 3


def test_five_percent_loss_is_mended_by_identical_retransmissions(server):
    chance, requests = random.Random(9), []
    with relay(server, lambda request: requests.append(request) or chance.random() > 0.05,
               lambda _, answer: [answer] * (chance.random() > 0.05)) as address:
        cell, found = against(server, address, "--clients", 4, "--runs", 40, "--retry", "50ms")
    assert cell["completed"] == 40 and "retransmissions" in found
    assert 0 < cell["retransmits"] == cell["load"]["radius"]["retransmits"] <= len(requests) - len(set(requests))


def test_bad_replies_are_counted_and_the_good_one_is_still_taken(server):
    def spoil(request, answer):
        pairs = attributes(answer)
        return [reply(2, request, [], "another secret"), answer[:19], answer[:-1],
                reply(answer[0], request, pairs, server.secret, signed=False), answer, answer]

    with relay(server, down=spoil) as address:
        cell, found = against(server, address, "--runs", 3, "--retry", 10)
    counts = cell["load"]["radius"]
    assert cell["completed"] == 3
    assert counts["forged"] == counts["unsigned"] == counts["malformed"] / 2 == counts["requests"]
    assert counts["requests"] - 1 <= counts["duplicate"] <= counts["requests"]
    assert {"forged-replies", "unsigned-replies", "malformed-replies", "duplicate-replies"} <= found


@pytest.mark.parametrize("lost", [1, 3])
def test_one_failed_warm_up_does_not_end_the_load(server, lost):
    accepts = []

    def lose(_, answer):
        accepts.extend([answer] if answer[0] == 2 else [])
        return [] if answer[0] == 2 and len(accepts) == lost else [answer]

    with relay(server, down=lose) as address:
        cell, found = against(server, address, "--runs", 5, "--timeout", "1s")
    assert (cell["attempts"], cell["completed"]) == (5, 5) and "warm-up-failed" in found


def test_an_open_loops_rate_leaves_out_the_latency(server):
    cell, _ = against(server, server.address, "--arrivals", 20, "--runs", 10)
    with sqlite3.connect("pqtoll.db") as database:
        [(whole_ns,)] = database.execute("SELECT sum(window_ns) FROM samples")
    span_s = max(whole_ns / 1e9 - cell["first_attempt_ms"] / 1000, 10 / 20)
    assert cell["first_attempt_ms"] > 0 and cell["offered_per_second"] == 20
    assert cell["per_second"] == pytest.approx(10 / span_s, rel=1e-3)
    times = cell["ms"]["total"]
    assert times["median"] < times["p95"] < times["max"]
    heading, row = pqtoll("report").stdout.split("signature/key exchange")[1].splitlines()[:2]
    assert heading.split()[3:7] == ["median", "p95", "p99", "max"]
    assert float(row.split()[7]) == pytest.approx(times["max"], abs=0.6)


def test_a_reply_after_the_timeout_is_late(server):
    accepts, held = [], []

    def delay(_, answer):
        """Holds back the first Access-Accept after the warm-up's four, until the next reply."""
        accepts.extend([answer] if answer[0] == 2 else [])
        if answer[0] == 2 and len(accepts) == 5:
            held.append(answer)
            return []
        return [held.pop(), answer] if held else [answer]

    with relay(server, down=delay) as address:
        cell, found = against(server, address, "--runs", 2, "--timeout", "700ms")
    assert cell["load"]["failures"] == {"timeout": 1} and cell["load"]["radius"]["late"] == 1
    assert "late-replies" in found


@pytest.mark.slow
def test_a_reply_that_outlives_many_uses_of_its_identifier_is_late_and_not_forged(server):
    answers, held = [], []

    def delay(_, answer):
        answers.append(answer)
        held.extend([answer] * (len(answers) == 30))
        return [] if len(answers) == 30 else [*held, answer] if len(answers) == 600 else [answer]

    with relay(server, down=delay) as address:
        counts = against(server, address, "--runs", 160, "--timeout", "700ms")[0]["load"]["radius"]
    assert (counts["late"], counts["forged"]) == (1, 0)


def test_time_runs_on_when_the_server_asks_for_the_identity_again(server):
    def ask_again(request, answer):
        if eap_of(request)[:2] != b"\x02\x00" or eap_of(request)[4] != 1:
            return [answer]
        time.sleep(0.1)
        return [reply(11, request, [(79, bytes.fromhex("0107000501"))], server.secret)]

    with relay(server, down=ask_again) as address:
        cell, _ = against(server, address, "--runs", 1)
    assert cell["completed"] == 1 and cell["ms"]["total"]["median"] > 100


def test_an_accept_that_tells_the_supplicant_of_failure_is_no_success(server):
    def spoil(request, answer):
        pairs = [(kind, b"\x04" + value[1:] if kind == 79 else value) for kind, value in attributes(answer)]
        return [reply(2, request, pairs, server.secret) if answer[0] == 2 else answer]

    with relay(server, down=spoil) as address:
        assert against(server, address)[0]["failure"]["id"] == "malformed"


@pytest.mark.parametrize("method", ["tls", "ttls-mschapv2", "peap"])
def test_an_accept_in_place_of_any_challenge_is_not_believed(server, method):
    def accept_early(request, answer):
        seen.append(answer)
        return [reply(2, request, [(79, b"\x03\x00\x00\x04")], server.secret) if len(seen) == place else answer]

    words = ["--method", method, "--password-file", "password", "--runs", 1]
    verdicts = []
    with relay(server, down=accept_early) as address:
        for place in range(1, int(against(server, server.address, *words)[0]["round_trips"])):
            seen = []
            verdicts.append(against(server, address, *words)[0]["failure"]["id"])
    # In PEAP the server has proved itself one challenge before the end.
    assert verdicts == ["untrusted"] * (len(verdicts) - (method == "peap")) + ["wrong-keys"] * (method == "peap")


@pytest.mark.parametrize("version", ["1.2", "1.3"])
def test_no_credentials_go_to_a_wrong_name_or_root_and_no_secret_is_stored(version):
    requests = []
    with Server(*LIGHT, edits=[('"1.3"', f'"{version}"')], groups="X25519:P-256") as server:
        secrets = {"PQTOLL_SECRET": server.secret, "PQTOLL_PASSWORD": pathlib.Path("password").read_text()}
        words = ["--pki", server.folder, "--method", "tls,ttls-pap,ttls-mschapv2,peap", "--runs", 1, "--html", "page"]
        with relay(server, lambda request: not requests.append(request)) as address:
            for wrong in ("--server-name", "adius.test"), ("--ca", server.folder / "client-ca.pem"):
                cells = document("load", "--target", address, *words, *wrong, env=os.environ | secrets)["cells"]
                assert [cell["failure"]["id"] for cell in cells] == ["untrusted"] * 4
        result = pqtoll("load", "--target", server.address, *words, "--strict", "--json", env=os.environ | secrets)
    # A hello, and then an alert, which is 24 bytes where it is encrypted.
    flights = client_flights(requests)
    assert [(hello[0], hello[5]) for hello in flights[::2]] == [(22, 1)] * 8 and max(map(len, flights[1::2])) <= 24
    left = b"".join(path.read_bytes() for path in [*pathlib.Path().glob("pqtoll.db*"), pathlib.Path("page")])
    assert not [secret for secret in secrets.values() if secret.encode() in left or secret in result.stdout]


def test_a_request_over_4096_bytes_is_not_sent():
    requests = []
    with Server("--sig", "ML-DSA-44") as server, relay(server, lambda request: not requests.append(request)) as address:
        cell, _ = against(server, address, "--fragment", 4000)
    assert cell["failure"]["id"] == "packet-too-large" and max(map(len, requests)) <= 4096


def test_a_target_that_rejects_a_flight_is_said_to(server):
    pqtoll("pki", "--sig", "ML-DSA-87", "--intermediates", 1, "--out", "large")
    cell, _ = against(server, server.address, "--client-chain", "large/client.pem", "--client-key", "large/client.key")
    assert "in the middle of its flight" in cell["failure"]["message"]


def flip_keys(pairs):
    return [(kind, value[:12] + bytes([value[12] ^ 1]) + value[13:] if kind == 26 else value) for kind, value in pairs]


@pytest.mark.parametrize("change", [flip_keys, lambda pairs: [pair for pair in pairs if pair[0] != 26]])
def test_wrong_or_missing_keys_fail(server, change):
    def spoil(request, answer):
        return [reply(answer[0], request, change(attributes(answer)), server.secret)]

    with relay(server, down=spoil) as address:
        assert against(server, address)[0]["failure"]["id"] == "wrong-keys"


def test_faults_that_stop_the_load_at_its_first_attempt(server):
    def fail(address, *words):
        cell, _ = against(server, address, "--timeout", "300ms", "--runs", 1000, *words)
        assert (cell["attempts"], cell["completed"]) == (1, 0)
        return cell["failure"]

    def mock(code, eap, secret=server.secret):
        with relay(None, down=lambda request, _: [reply(code, request, [(79, bytes.fromhex(eap))], secret)]) as address:
            return fail(address)["id"]

    assert mock(2, "03000004") == "untrusted"
    assert mock(3, "04000004", "another secret") == "wrong-secret"
    assert mock(11, "010500050d") == "malformed"
    assert mock(11, "0105000501") in ("too-many-rounds", "timeout")
    with closed_port() as address:
        assert fail(address)["id"] == "refused"
    assert fail(server.address, "--server-name", "other.test", "--timeout", 5)["id"] == "untrusted"
    pathlib.Path("password").write_text("wrong")
    assert fail(server.address, "--method", "peap", "--password-file", "password", "--timeout", 5)["id"] == "rejected"
    pathlib.Path("secret").write_text("wrong")
    assert "shared secret" in fail(server.address)["message"]


@pytest.mark.parametrize("returns", [True, False])
def test_a_server_that_ends_in_mid_run(returns):
    server = Server(*LIGHT).__enter__()

    def interfere():
        while len(seen) < 100 and time.monotonic() < deadline:
            time.sleep(0.005)
        server.__exit__()
        if returns:
            server.__enter__()

    seen, deadline = [], time.monotonic() + 60
    thread = threading.Thread(target=interfere)
    thread.start()
    try:
        with relay(server, lambda request: not seen.append(request)) as address:
            cell, found = against(server, address, "--clients", 8, "--runs", 60 if returns else 100000,
                                  "--retry", "100ms", "--timeout", "20s" if returns else "500ms")
    finally:
        thread.join()
        server.__exit__()
    assert sum(cell["load"]["failures"].values()) == cell["attempts"] - cell["completed"] > 0
    assert ("server-silent" in found, cell["attempts"] == 60) == (not returns, returns)


def test_a_radsec_server_that_is_mute_or_killed():
    words = ["--transport", "radsec", "--meter", "none", "--timeout", "500ms", "--retry", "200ms", "--clients", 4,
             "--duration", "10min"]
    with Server(*LIGHT, "--transport", "radsec") as server, socket.create_server(("127.0.0.1", 0)) as mute:
        words += ["--pki", server.folder, "--target"]
        cell, = document("load", *words, f"127.0.0.1:{mute.getsockname()[1]}")["cells"]
        assert "RadSec connection did not open" in cell["failure"]["message"]

        def kill_under_load():
            deadline = time.monotonic() + 60
            while sum("adding new socket" in line for line in server.log) < 2 and time.monotonic() < deadline:
                time.sleep(0.005)
            server.process.kill()

        thread = threading.Thread(target=kill_under_load)
        thread.start()
        result = document("load", *words, f"127.0.0.1:{server.radsec_port}")
        thread.join()
    cell, = result["cells"]
    assert 0 < cell["load"]["failures"]["refused"] < 100, "each client is refused once for each --retry"
    assert sum(cell["load"]["failures"].values()) == cell["attempts"] - cell["completed"] > 0
    assert {"connections-lost", "server-silent"} <= finding_ids(result)


@pytest.mark.parametrize("words, message", [
    (["--target", "127.0.0.1:9"], "shared secret"),
    (["--target", "127.0.0.1:9", "--secret-file", "secret"], "can verify"),
    (["--target", "127.0.0.1:9", "--secret-file", "two"], "one line"),
    (["--target", "127.0.0.1:9", "--sig", "ML-DSA-44"], "own server"),
    (["--secret-file", "secret"], "add --target"),
    (["--find-capacity", "--arrivals", "5/s"], "chooses the arrivals"),
    (["--p99", "1s"], "--find-capacity"),
    (["--server", "hostapd", "--transport", "radsec"], "no RadSec"),
    (["--arrivals", "1000000/s", "--duration", "1h"], "10,000,000"),
])
def test_refusals(words, message):
    pathlib.Path("secret").write_text("s\r\n")
    pathlib.Path("two").write_text("a\nb\n")
    assert message in refusal("load", "--dry-run", *words)
