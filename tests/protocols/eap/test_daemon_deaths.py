"""Each program that a run starts is killed in mid-run, and the largest crowds meet small limits. Nothing may hang."""
import contextlib
import os
import pathlib
import resource
import signal
import subprocess
import time

import pytest

from support import PQTOLL, caps_memory, document, refusal

pytestmark = pytest.mark.long

LIGHT = ["--suites", "ECDSA-P256/X25519", "--baseline", "none", "--meter", "none"]
ENDLESS = [*LIGHT, "--runs", 1000000]
WIFI = ["wifi", *ENDLESS, "--link", "wired"]


def children(pid, name):
    """Those with this name, the eldest first."""
    found = []
    for child in pathlib.Path(f"/proc/{pid}/task/{pid}/children").read_text().split():
        with contextlib.suppress(OSError):
            found += [int(child)] * (pathlib.Path(f"/proc/{child}/comm").read_text() == f"{name}\n")
    return found


def wakings(pid):
    """How often its threads have slept, which a server does between any two requests."""
    total = 0
    for status in pathlib.Path(f"/proc/{pid}/task").glob("*/status"):
        with contextlib.suppress(OSError):
            total += int(status.read_text().split("\nvoluntary_ctxt_switches:")[1].split()[0])
    return total


@pytest.mark.parametrize("words, name, place, message", [
    (WIFI, "hostapd", 0, "hostapd died of signal 9"),
    ([*WIFI, "--server", "hostapd"], "hostapd", 0, "hostapd died of signal 9"),
    (WIFI, "wpa_supplicant", 0, "wpa_supplicant died of signal 9"),
    (["wifi", *ENDLESS, "--clients", 3, "--busy", 50], "wpa_supplicant", 2, "wpa_supplicant died of signal 9"),
    ([*WIFI, "--transport", "radsec"], "radsecproxy", 0, "radsecproxy died of signal 9"),
    ([*WIFI, "--transport", "radsec"], "radsecproxy", 1, "radsecproxy died of signal 9"),
    (["load", *ENDLESS], "freeradius", 0, "freeradius died of signal 9"),
    (["load", *ENDLESS, "--transport", "radsec"], "freeradius", 0, "freeradius died of signal 9"),
    (["load", *ENDLESS, "--server", "hostapd", "--arrivals", "100/s"], "hostapd", 0, "hostapd died of signal 9"),
    (["load", *LIGHT, "--find-capacity"], "freeradius", 0, "freeradius died of signal 9"),
    (["tls", *ENDLESS, "--workers", 2, "--clients", 4], "pqtoll", 0, "signal 9"),
    (["tls", *ENDLESS, "--workers", 2, "--clients", 4], "pqtoll", -1, "signal 9"),
])
def test_a_killed_program_is_named(words, name, place, message):
    """--timeout is beyond the wait here, so the death itself must be noticed."""
    with subprocess.Popen([PQTOLL, *map(str, words), "--timeout", "10min"], stdout=subprocess.PIPE,
                          stderr=subprocess.PIPE, text=True) as process:
        try:
            deadline = time.monotonic() + 60
            while not (busy := [pid for pid in children(process.pid, name) if wakings(pid) > 100])[place:]:
                assert time.monotonic() < deadline and process.poll() is None
                time.sleep(0.01)
            os.kill(busy[place], signal.SIGKILL)
            _, errors = process.communicate(timeout=60)
        finally:
            process.kill()
    assert process.returncode == 1 and message in errors


def limited(files=None, memory=None):
    def apply():
        for kind, most in (resource.RLIMIT_NOFILE, files), (resource.RLIMIT_AS, memory):
            if most:
                resource.setrlimit(kind, (most, most))
    return {"preexec_fn": apply}


def test_a_crowd_without_files_for_it_is_refused_and_one_that_just_fits_runs():
    assert "ulimit -n" in refusal("wifi", "--clients", 128, **limited(files=256))
    assert not pathlib.Path("pqtoll.db").exists()
    cells = document("wifi", *LIGHT, "--link", "wired", "--clients", "7,8", "--runs", 8, "--keep", "kept",
                     **limited(files=65))["cells"]
    assert [cell["completed"] for cell in cells] == [8, 8]


def test_clients_without_room_are_refused_and_arrivals_wait_for_it():
    assert "ulimit" in refusal("load", "--clients", 50000, **limited(files=64))
    cell, = document("load", *LIGHT, "--arrivals", "1000000/s", "--runs", 80, "--transport", "radsec",
                     **limited(files=33))["cells"]
    assert (cell["completed"], cell["load"]["most_open"]) == (80, 64)


@caps_memory
def test_clients_without_memory_are_refused():
    assert "ulimit" in refusal("load", "--clients", 50000, **limited(memory=1 << 30))


@caps_memory
@pytest.mark.slow
def test_arrivals_that_can_never_start_take_no_memory():
    cell, = document("load", *LIGHT, "--arrivals", "1000000/s", "--runs", 200000, "--clients", 1, "--timeout", "200ms",
                     **limited(memory=400 << 20))["cells"]
    assert cell["attempts"] == 200000 and cell["load"]["failures"]["timeout"] > 190000
