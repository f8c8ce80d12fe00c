"""SIGKILL at random moments of a study, and --continue after each."""
import collections
import contextlib
import ctypes
import json
import os
import pathlib
import random
import select
import shutil
import signal
import sqlite3
import subprocess
import time

import pytest

from support import PQTOLL, document, finding_ids, refusal, tshark

pytestmark = pytest.mark.slow

KILLS = 100
PR_SET_CHILD_SUBREAPER = 36
COMMON = "suites = Ed25519/X25519\nbaseline = none\n"
SECTIONS = {
    "testbed": COMMON + "link = wired\nruns = 20",
    "model": COMMON + "engine = model\nruns = 2100",
    "tls": COMMON + "kind = tls\nlink = localhost, lan\nruns = 20",
    "speed": "kind = speed\nsig = Ed25519\nruns = 100",
    "live": COMMON + "kind = load\nclients = 1, 4\nruns = 20",
}
WORDS = [PQTOLL, "run", "study.ini", "--continue", "--seed", "1", "--meter", "none", "--pcap", "out.pcap", "--json"]


@pytest.fixture
def adopting():
    """Whatever a killed pqtoll leaves running becomes a child of this process."""
    libc = ctypes.CDLL(None)
    assert libc.prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) == 0
    yield
    libc.prctl(PR_SET_CHILD_SUBREAPER, 0, 0, 0, 0)


def children():
    return {int(pid) for path in pathlib.Path("/proc/self/task").glob("*/children") for pid in path.read_text().split()}


def see_orphans_end(others):
    deadline = time.monotonic() + 20
    while orphans := children() - others:
        for pid in orphans:
            if not os.waitpid(pid, os.WNOHANG)[0] and time.monotonic() > deadline:
                name = pathlib.Path(f"/proc/{pid}/comm").read_text()
                os.kill(pid, signal.SIGKILL)
                pytest.fail(f"left running: {name}")
        time.sleep(0.002)


def stored():
    """The samples, or None before the first run is stored. Reads a copy, so that pqtoll recovers the files itself."""
    shutil.rmtree("copy", ignore_errors=True)
    os.mkdir("copy")
    for path in pathlib.Path().glob("pqtoll.db*"):
        shutil.copy(path, "copy")
    with contextlib.closing(sqlite3.connect("copy/pqtoll.db")) as database:
        if not database.execute("SELECT 1 FROM sqlite_master").fetchone():
            return None
        if not database.execute("SELECT 1 FROM runs").fetchone():
            assert "holds no results" in refusal("report")
            return None
        return set(database.execute("SELECT cell, sample, started_unix_ns, total_ns FROM samples"))


def start():
    return subprocess.Popen(WORDS, stdout=subprocess.DEVNULL, start_new_session=True)


def check_whole(samples):
    results = json.loads(subprocess.run(WORDS, stdout=subprocess.PIPE, check=True).stdout)
    cells, after = results["cells"], stored()
    assert samples <= after and document("report")["cells"] == cells and "unfinished-run" not in finding_ids(results)
    assert sorted(row[:2] for row in after) == [(number, index) for number, cell in enumerate(cells, 1)
                                                for index in range(cell["planned"])]
    assert all(cell["completed"] == cell["planned"] and (cell.get("algorithms") or cell["implementation_version"])
               for cell in cells)
    assert sorted(os.listdir()) == ["copy", "out.pcap", "pqtoll.db", "study.ini", "temporary"]
    return cells


def test_a_hundred_kills_lose_double_and_leave_nothing(adopting, monkeypatch):
    monkeypatch.setenv("TMPDIR", os.path.abspath("temporary"))
    monkeypatch.setenv("XDG_CACHE_HOME", os.path.abspath("copy"))
    os.mkdir("temporary")
    chance, others, kills = random.Random(1), children(), collections.Counter()
    # Each engine alone, so that none hides behind a slower one, and then all together.
    for engines in [*([name] for name in SECTIONS), list(SECTIONS)]:
        pathlib.Path("study.ini").write_text("".join(f"[{name}]\n{SECTIONS[name]}\n" for name in engines))
        for path in ("pqtoll.db", "out.pcap"):
            pathlib.Path(path).unlink(missing_ok=True)
        began = time.monotonic()
        assert start().wait() == 0
        length_s, samples, is_finished = time.monotonic() - began, set(), True
        while kills[str(engines)] < (KILLS / 4 if len(engines) > 1 else KILLS * 3 / 4 / len(SECTIONS)):
            if is_finished:
                os.remove("pqtoll.db")
                os.remove("out.pcap")
                samples = set()
            with start() as process, open(os.pidfd_open(process.pid)) as ending:
                select.select([ending], [], [], chance.uniform(0, 0.7 * length_s))
                chance.choice([os.kill, os.killpg])(process.pid, signal.SIGKILL)
            assert process.returncode in (0, -signal.SIGKILL)
            is_finished = process.returncode == 0
            kills[str(engines)] += not is_finished
            see_orphans_end(others)
            assert os.listdir("temporary") == []
            now = stored()
            assert samples <= (now or set())
            if now is not None:
                samples = now
                assert sum(cell["attempts"] for cell in document("report")["cells"]) == len(samples)
            if is_finished:
                check_whole(samples)
        cells = check_whole(samples)
        assert {cell["engine"] for cell in cells} == set(engines)
        if "model" not in engines:
            successes = tshark("out.pcap", "frame.number", where="eapol && eap.code == 3")
            assert len(successes) >= sum(cell["attempts"] for cell in cells if cell["kind"] == "wifi")
    assert sum(kills.values()) == KILLS
