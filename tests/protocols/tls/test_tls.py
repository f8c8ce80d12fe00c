"""pqtoll tls in its own namespaces: what it reports against what tshark sees, and against the links' arithmetic."""
import decimal
import itertools
import json
import os
import resource
import shutil
import signal
import sqlite3
import subprocess
import sys
import tempfile
import time

import pytest

from support import PQTOLL, ROOT, document, pqtoll, refusal, tshark

pytestmark = pytest.mark.long

CLASSICAL = ["--suites", "ECDSA-P256/X25519"]


def one_cell(*words):
    [cell] = document("tls", "--baseline", "none", *words)["cells"]
    assert cell["completed"] == cell["attempts"] == cell["planned"], cell["failure"]
    return cell


def query(text):
    with sqlite3.connect("pqtoll.db") as database:
        return database.execute(text).fetchall()


@pytest.mark.smoke
def test_each_session_proves_what_was_asked():
    cells = document("tls", "--session", "full,resumed", "--mutual", "--runs", 3)["cells"]
    assert {(c["sig"], c["kem"]) for c in cells if c["baseline"]} == {("ECDSA-P256", "X25519")} and len(cells) == 4
    for cell in cells:
        resumed, messages = cell["session"] == "resumed", cell["bytes_by_message"]
        assert (cell["kind"], cell["basis"], cell["congestion"], cell["completed"]) == ("tls", "measured", "reno", 3)
        assert cell["negotiated"] == {
            "tls": "1.3", "kem": cell["kem"], "sig": None if resumed else cell["sig"], "resumed": resumed}
        assert (messages["server_certificate"] == 0) == (messages["client_certificate"] == 0) == resumed
        if cell["sig"] == "ML-DSA-65" and not resumed:
            # FIPS 204's signature, after the message's header, the scheme and the length.
            assert messages["server_certificate_verify"] == messages["client_certificate_verify"] == 3309 + 8
    assert query("SELECT count(*) FROM samples WHERE client_ns + air_ns + server_ns = total_ns") == [(12,)]


@pytest.mark.parametrize("link", ["localhost", "lan"])
def test_bytes_are_those_on_the_wire(link):
    cell = one_cell("--link", link, "--runs", 1, "--payload", 50000, "--pcap", "out.pcap")
    frames = tshark("out.pcap", "tcp.dstport", "tcp.seq", "tcp.len", "tls.handshake.type", "tls.handshake.length",
                    where="tcp.len > 0")
    for up, field in ((True, "bytes_up"), (False, "bytes_down")):
        assert max(int(at) - 1 + int(size) for port, at, size, *_ in frames if (port == "443") == up) == cell[field]
    hellos = {kind: int(size) + 4 for *_, kind, size in frames if kind}
    messages = cell["bytes_by_message"]
    assert hellos == {"1": messages["client_hello"], "2": messages["server_hello"]}
    assert sum(messages.values()) == cell["bytes_up"] + cell["bytes_down"] and messages["application"] > 50000


def test_5g_is_gtp_u_with_the_session_container():
    cell = one_cell("--link", "5g", "--runs", 2, "--pcap", "n3.pcap")
    assert cell["basis"] == "emulated" and cell["ms"]["total"]["median"] > 6 * 4
    frames = tshark("n3.pcap", "gtp.ext_hdr.pdu_ses_con.pdu_type", "gtp.ext_hdr.pdu_ses_con.qos_flow_id",
                    "tcp.dstport", "ip.len", "_ws.malformed")
    assert {(kind, flow, port == "443", bad) for kind, flow, port, _, bad in frames} == {
        ("1", "1", True, ""), ("0", "1", False, "")}
    sizes = [[int(size) for size in frame[3].split(",")] for frame in frames]
    assert {outer - inner for outer, inner in sizes} == {44} and max(inner for _, inner in sizes) == 1400


def beside_upf(mode, *words):
    command = ["unshare", "-rn", sys.executable, ROOT / "tests/helpers/upf.py", mode, PQTOLL, "tls", "--upf",
               "127.0.0.7", "--baseline", "none", "--json", *words]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE, timeout=60).stdout)["cells"][0]


def test_a_session_on_another_upf():
    cell = beside_upf("serve", "--link", "5g", "--runs", "2", "--pcap", "upf.pcap")
    assert cell["completed"] == 2, cell["failure"]
    frames = tshark("upf.pcap", "pfcp.msg_type", "pfcp.seid", "pfcp.ue_ip_addr_ipv4", "gtp.message", "gtp.seq_number",
                    "_ws.malformed")
    pfcp = {int(kind): (seid, client) for kind, seid, client, *_ in frames if kind}
    assert set(pfcp) == {1, 2, 5, 6, 50, 51, 54, 55} and not any(frame[-1] for frame in frames)
    assert pfcp[50][1] == "10.45.255.254,10.45.255.254" and pfcp[54][0] == "0x1122334455667788"
    assert ["0x02", "0x002a"] in [frame[3:5] for frame in frames]


@pytest.mark.parametrize("mode, words", [("reject", "cause 73"), ("silent", "did not answer")])
def test_a_upf_that_gives_no_session_is_a_named_failure(mode, words):
    cell = beside_upf(mode, "--timeout", "500ms" if mode == "reject" else "90ms")
    assert (cell["attempts"], cell["completed"], cell["stopped_early"]) == (3, 0, True)
    assert cell["failure"]["id"] == "upf-failed" and words in cell["failure"]["message"]


@pytest.mark.parametrize("window, rounds", [(10, 2), (40, 1)])
def test_a_large_flight_waits_for_the_congestion_window(window, rounds):
    """A segment that waited for an acknowledgement echoes that one's timestamp, and not the ClientHello's."""
    cell = one_cell("--sig", "ML-DSA-87", "--intermediates", 1, "--delay", "100ms", "--initcwnd", window, "--runs", 1,
                    "--pcap", "out.pcap")
    frames = tshark("out.pcap", "tcp.srcport", "tcp.options.timestamp.tsecr", where="tcp.len > 0")
    flights = [[echo for _, echo in same] for _, same in itertools.groupby(frames, lambda frame: frame[0])]
    echoes = flights[1]
    assert len(echoes) > 10 and echoes.count(echoes[0]) == min(window, len(echoes))
    assert cell["ms"]["total"]["median"] > (2 + rounds) * 200


def test_rate_mtu_and_the_servers_link_take_their_time():
    cell = one_cell(*CLASSICAL, "--rate", 4, "--mtu", 576, "--server-link", "lte", "--payload", 100000, "--runs", 1,
                    "--pcap", "out.pcap")
    times = {name: figures["median"] for name, figures in cell["ms"].items()}
    assert 70 < times["connect"] < times["handshake"] < times["total"] and times["total"] > 210
    assert times["last_byte"] - times["total"] > 0.95 * 100000 * 8 / 4000
    assert max(int(size) for [size] in tshark("out.pcap", "ip.len")) == 576


def test_loss_is_retransmitted_or_counted():
    lossy = one_cell(*CLASSICAL, "--link", "lan", "--loss", "3%", "--payload", 500000, "--runs", 1, "--seed", 1)
    assert lossy["retransmits"] >= 3
    [dead] = document("tls", *CLASSICAL, "--loss", 100, "--timeout", "300ms", "--runs", 2, "--clients", 2)["cells"]
    assert (dead["attempts"], dead["completed"], dead["per_second"], dead["failure"]["id"]) == (2, 0, 0, "timeout")


@pytest.mark.parametrize("workers", [1, 3])
@pytest.mark.alone
def test_rates_are_per_second_of_wall_time(workers):
    """A field report: connections that mostly wait, divided by CPU time, seem many times faster than they are."""
    cell = one_cell(*CLASSICAL, "--delay", "10ms", "--clients", 10, "--runs", 50, "--workers", workers)
    spans = query("SELECT started_unix_ns, started_unix_ns + total_ns FROM samples")
    wall_s = (max(end for _, end in spans) - min(start for start, _ in spans)) / 1e9
    assert cell["per_second"] == pytest.approx(50 / wall_s, rel=0.1) and cell["per_second"] < 10 / 0.06
    assert max(sum(start <= moment < end for start, end in spans) for moment, _ in spans) == 10


def test_an_open_loop_counts_from_the_planned_start():
    """One client needs 60 ms an attempt, so the tenth arrival waits for nine."""
    one_cell(*CLASSICAL, "--delay", "10ms", "--arrivals", "100/s", "--clients", 1, "--runs", 10)
    rows = query("SELECT started_unix_ns, total_ns FROM samples ORDER BY sample")
    assert [start - rows[0][0] for start, _ in rows] == [i * 10 ** 7 for i in range(10)]
    assert rows[-1][1] > (10 * 60 - 90) * 10 ** 6


@pytest.mark.alone
def test_waiting_for_a_slow_link_is_no_cpu_time():
    cell = one_cell(*CLASSICAL, "--delay", "300ms", "--runs", 1)
    assert cell["cpu_ms"]["client"] < 2.5 * cell["ms"]["client"]["mean"]


def test_fewer_runs_than_clients_is_said():
    assert "few-runs" in [f["id"] for f in document("tls", *CLASSICAL, "--clients", 40, "--runs", 5)["findings"]]


@pytest.mark.parametrize("load, runs, is_short", [
    (["--clients", 4], 5, True), (["--clients", 1], 2, False),
    (["--arrivals", "100/s"], 5, False)])
def test_a_rate_that_the_last_attempts_lower_is_said(load, runs, is_short):
    result = document("tls", *CLASSICAL, "--delay", "20ms", *load, "--runs", runs)
    assert ("rate-understated" in [f["id"] for f in result["findings"]]) == is_short


def test_an_open_loops_rate_leaves_out_the_latency():
    cell = one_cell(*CLASSICAL, "--delay", "400ms", "--arrivals", 30, "--runs", 30)
    ends = [end for end, in query("SELECT started_unix_ns + total_ns FROM samples")]
    assert cell["offered_per_second"] == 30
    assert cell["per_second"] == pytest.approx(min(30, 29e9 / (max(ends) - min(ends))), rel=0.02)


def test_a_flight_goes_out_in_full_segments():
    cell = one_cell("--sig", "ML-DSA-87", "--delay", "50ms", "--runs", 1, "--pcap", "out.pcap")
    frames = tshark("out.pcap", "tcp.dstport", "tcp.len", where="tcp.len > 0")
    flights = [[int(size) for _, size in same] for _, same in itertools.groupby(frames, lambda frame: frame[0])]
    down = flights[1]
    assert sum(down) > cell["bytes_by_message"]["server_certificate"] + 4627
    assert len(down) <= 10 and set(down[:-1]) == {1448}


@pytest.mark.parametrize("link", ["localhost", "lan", "5g"])
def test_a_capture_is_in_order_and_has_no_warm_up(link):
    one_cell("--link", link, "--clients", 4, "--runs", 40, "--session", "resumed", "--pcap", "out.pcap")
    frames = tshark("out.pcap", "frame.time_epoch", "tcp.srcport", "tcp.dstport", "tcp.flags")
    times = [decimal.Decimal(time) for time, *_ in frames]
    opened = [source for _, source, _, flags in frames if int(flags, 16) == 2]
    assert times == sorted(times) and len(opened) == 40
    assert {port for _, *ports, _ in frames for port in ports} == {"443", *opened}


def test_too_few_descriptors_are_said_before_the_run():
    message = refusal("tls", "--clients", 1000, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (99, 99)))
    assert "file descriptors for 1,000 clients" in message and not os.path.exists("pqtoll.db")


@pytest.mark.parametrize("words, cause", [
    ("--clients 10001", "1 to 10,000"), ("--congestion none", "no congestion control"), ("--via lo", "add --target"),
    ("--target 127.0.0.1", "HOST:PORT"), ("--target 127.0.0.1:9 --link lte", "does not shape"),
    ("--target 127.0.0.1:9 --via none0", "no interface none0"), ("--target 127.0.0.1:9 --ca none.pem", "none.pem"),
    ("--target 127.0.0.1:9 --mutual", "--pki"), ("--upf upf", "IPv4"), ("--jitter 5ms", "--delay")])
def test_bad_input_is_refused(words, cause):
    assert cause in refusal("tls", "--dry-run", *words.split())


def test_an_interrupted_run_is_continued():
    words = ["tls", *CLASSICAL, "--delay", "3ms", "--runs", "40"]
    with subprocess.Popen([PQTOLL, *words], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as run:
        while run.poll() is None and not has_samples():
            time.sleep(0.01)
        run.send_signal(signal.SIGINT)
        assert "--continue" in run.communicate(timeout=10)[1]
    assert query("SELECT count(*) < 40 FROM samples") == [(1,)]
    assert document(*words, "--continue")["cells"][0]["completed"] == 40 and query("SELECT id FROM runs") == [(1,)]


def has_samples():
    try:
        return os.path.exists("pqtoll.db") and query("SELECT 1 FROM samples")
    except sqlite3.OperationalError:
        return False


@pytest.mark.skipif(os.geteuid() != 0, reason="every other test runs as an ordinary user already")
def test_an_ordinary_user_can_run_5g():
    nobody = {"user": 65534, "group": 65534, "extra_groups": []}
    if subprocess.run(["test", "-x", PQTOLL], **nobody).returncode != 0:
        pytest.skip("this checkout is closed to other users")
    with tempfile.TemporaryDirectory() as folder:
        shutil.chown(folder, 65534)
        pqtoll("tls", "--link", "5g", "--runs", 1, "--strict", cwd=folder, **nobody)


@pytest.mark.parametrize("study", ["constrained-tls", "5g-energy", "kpqc"])
def test_the_shipped_studies_can_be_planned(study):
    assert sum(cell["kind"] == "tls" for cell in document("run", study, "--dry-run")["cells"]) > 10


@pytest.mark.slow
def test_every_key_exchange_and_signature():
    known = document("list")["algorithms"]
    suites = [f"ECDSA-P256/{a['name']}" if a["kind"] == "kem" else f"{a['name']}/X25519" for a in known
              if not (a["name"].startswith("SLH-DSA") and a["name"].endswith(("192s", "256s", "SHAKE-128s")))]
    cells = document("tls", "--suites", ",".join(suites), "--runs", 1)["cells"]
    assert len(cells) > 90 and [(cell["sig"], cell["kem"]) for cell in cells if cell["completed"] != 1] == []
