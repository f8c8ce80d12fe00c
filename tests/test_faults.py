"""Interruptions and broken machines: the cause is named, nothing is lost, and nothing is left behind."""
import contextlib
import json
import os
import pathlib
import signal
import sqlite3
import subprocess
import time

import pytest

from support import PQTOLL, document, finding_ids, refusal

RUN = ("wifi", "--sig", "Ed25519,ML-DSA-44", "--baseline", "none", "--runs", "60", "--json")


def stored():
    address = "file:pqtoll.db?mode=ro"
    with contextlib.suppress(sqlite3.Error), contextlib.closing(sqlite3.connect(address, uri=True)) as db:
        return db.execute("SELECT cell, sample, total_ns FROM samples").fetchall()
    return []


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_running(pid):
    with contextlib.suppress(OSError):
        return pathlib.Path(f"/proc/{pid}/stat").read_text().rsplit(") ")[1][0] != "Z"
    return False


@pytest.fixture
def running(tmp_path):
    """A run that is under way, with the ids of its children."""
    (tmp_path / "temporary files").mkdir()
    with subprocess.Popen([PQTOLL, *RUN], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True,
                          env={**os.environ, "TMPDIR": str(tmp_path / "temporary files")}) as process:
        try:
            wait_for(lambda: len(stored()) >= 12)
            children = pathlib.Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
            assert len(children) >= 6
            yield process, [int(child) for child in children]
        finally:
            process.kill()
    wait_for(lambda: not any(map(is_running, children)) and not any((tmp_path / "temporary files").iterdir()))


def test_ctrl_c_prints_and_keeps_what_is_finished(running):
    process, _ = running
    process.send_signal(signal.SIGINT)
    out, errors = process.communicate(timeout=30)
    assert process.returncode == 1 and "interrupted" in errors and "--continue" in errors
    results = json.loads(out)
    assert 12 <= sum(cell["attempts"] for cell in results["cells"]) == len(stored()) < 120
    assert "unfinished-run" in finding_ids(results)


def test_a_killed_run_continues_with_nothing_lost_or_doubled(running):
    process, _ = running
    seen = stored()
    process.kill()
    process.wait()
    before = stored()
    assert set(seen) <= set(before) and len(before) < 120
    results = document(*RUN[:-1], "--continue")
    assert [(cell["attempts"], cell["completed"]) for cell in results["cells"]] == [(60, 60)] * 2
    assert set(before) < set(stored()) and [row[:2] for row in stored()] == [(c, i) for c in (1, 2) for i in range(60)]
    after = stored()
    document(*RUN[:-1], "--continue")
    assert stored() == after and len(document("report")["runs"]) == 1


def test_a_daemon_that_dies_is_named(running):
    process, children = running
    victim = next(pid for pid in children if pathlib.Path(f"/proc/{pid}/comm").read_text() == "freeradius\n")
    os.kill(victim, signal.SIGKILL)
    _, errors = process.communicate(timeout=30)
    assert process.returncode == 1 and "freeradius died of signal 9" in errors and "--keep" in errors
    assert all(total for _, _, total in stored())


def confined(script, *words):
    """Runs pqtoll in namespaces of its own, after a script has changed them."""
    return subprocess.run(["unshare", "-Urm", "sh", "-ec", script + '; exec "$0" "$@"', PQTOLL, *words],
                          capture_output=True, text=True, timeout=120)


NO_NAMESPACES = "echo 0 >/proc/sys/user/max_user_namespaces; echo 0 >/proc/sys/user/max_net_namespaces"


def test_without_namespaces_the_remedy_is_given_and_the_model_works():
    result = confined(NO_NAMESPACES, "wifi")
    assert result.returncode == 1 and "sysctl user.max_user_namespaces" in result.stderr
    assert "--engine model" in result.stderr and not pathlib.Path("pqtoll.db").exists()
    result = confined(NO_NAMESPACES, "doctor", "--strict")
    assert result.returncode == 3 and "sysctl" in result.stdout
    assert confined(NO_NAMESPACES, "wifi", "--engine", "model", "--strict").returncode == 0


@pytest.mark.parametrize("words", [("--db", "small/results.db"), ("--pcap", "small/out.pcap"), ("--keep", "small/k")])
def test_a_full_disk_is_named(words):
    size = "16k" if "--keep" in words else "200k"
    result = confined(f"mkdir small; mount -t tmpfs -o size={size} none small", "wifi", "--link", "wired", *words)
    assert result.returncode == 1 and "small/" in result.stderr and "Free some space" in result.stderr


def test_a_missing_daemon_is_named(monkeypatch):
    if pathlib.Path("/usr/sbin/freeradius").exists():
        pytest.skip("this machine has a FreeRADIUS of its own")
    monkeypatch.setenv("PQTOLL_DAEMONS", "/nonexistent")
    assert "freeradius was not found. Run make daemons" in refusal("wifi", status=1)
    [_, cell] = document("wifi", "--engine", "model")["cells"]
    assert cell["completed"] == 30 and cell["server_version"] == "3.2.10"


def test_a_daemon_that_cannot_start_is_quoted():
    script = pathlib.Path("own/hostapd")
    script.parent.mkdir()
    script.write_text('#!/bin/sh\n[ "$1" = -v ] && echo "hostapd v2.10" && exit\necho "error: no luck"; exit 7\n')
    script.chmod(0o755)
    result = subprocess.run([PQTOLL, "wifi", "--daemons", "own"], capture_output=True, text=True)
    assert result.returncode == 1 and "hostapd ended with status 7: error: no luck" in result.stderr


def test_output_that_cannot_be_written_is_an_error():
    with open("/dev/full", "w") as full:
        result = subprocess.run([PQTOLL, "list"], stdout=full, stderr=subprocess.PIPE, text=True)
    assert result.returncode == 1 and "No space left" in result.stderr
