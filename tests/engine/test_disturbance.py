"""A busy machine does not pass as a result."""
import contextlib
import csv
import io
import os
import subprocess

import pytest

from support import change_database, document, finding_ids, pqtoll, refusal

pytestmark = [pytest.mark.long, pytest.mark.alone]
SLOW_SIGNATURE = ("speed", "--sig", "SLH-DSA-SHA2-128f", "--runs", 4, "--meter", "none")
COMMANDS = [SLOW_SIGNATURE, ("tls", "--runs", 10, "--meter", "none"),
            ("wifi", "--link", "wired", "--runs", 3, "--meter", "none"),
            pytest.param(("ssh", "--runs", 3, "--meter", "none"), marks=pytest.mark.openssh, id="ssh")]


@contextlib.contextmanager
def busy_machine():
    loops = [subprocess.Popen(["taskset", "-c", str(cpu), "sh", "-c", "while :; do :; done"])
             for cpu in [*os.sched_getaffinity(0)] * 3]
    try:
        yield
    finally:
        for loop in loops:
            loop.kill()
            loop.wait()


def slowest(results):
    return max(results["cells"], key=lambda cell: cell["ms"]["total"]["median"])


@pytest.mark.parametrize("words", COMMANDS, ids=lambda words: words[0])
def test_spoiled_attempts_are_taken_again_and_then_flagged(words):
    with busy_machine():
        results = document(*words)
    cell = slowest(results)
    assert cell["disturbed"] and 0 < cell["retaken"] <= 10 and cell["completed"] == cell["planned"]
    assert cell.get("over_baseline") is None and "disturbed" in finding_ids(results)
    assert "disturbed" in pqtoll("report").stdout.split("[medium]")[0]
    assert "true" in {row["disturbed"] for row in csv.DictReader(io.StringIO(pqtoll("report", "--csv").stdout))}


@pytest.mark.slow
@pytest.mark.parametrize("words", [*COMMANDS, ("tls", "--clients", 20, "--link", "lan", "--runs", 200)],
                         ids=lambda words: words[0])
def test_our_own_processes_disturb_nothing(words):
    """Of three tries one is enough, since the machine may have work that is not the tests'."""
    assert any(not slowest(document(*words))["disturbed"] for _ in range(3))


def test_a_disturbed_time_is_not_saved_as_a_device():
    with busy_machine():
        result = pqtoll(*SLOW_SIGNATURE, "--save-device", "board.csv", status=1)
    assert "no device file was written" in result.stderr and not os.path.exists("board.csv")


def test_a_disturbed_time_is_not_compared_ranked_or_calibrated_on():
    for name in ("old.db", "new.db"):
        pqtoll("wifi", "--runs", 6, "--baseline", "none", "--db", name)
    change_database("new.db", "UPDATE samples SET spoiled = 1, total_ns = 4 * total_ns")
    changes = document("report", "new.db", "--against", "old.db", "--strict")["changes"]
    assert [change["verdict"] for change in changes if change["quantity"] == "ms_total_median"] == ["disturbed"]
    assert "no undisturbed" in refusal("wifi", "--engine", "model", "--calibration", "new.db")
    advice = document("advise", "new.db")
    assert advice["winner"] is None and [suite["out"]["id"] for suite in advice["suites"]] == ["disturbed"]
