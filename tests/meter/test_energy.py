"""Energy from sensors that a folder stands in for, from an assumed power, and from bench meters' exports."""
import contextlib
import os
import pathlib
import shutil
import sqlite3
import threading
import time

import pytest
from pytest import approx

from support import change_database, document, pqtoll, refusal, shared, steady_findings, steady_ids

pytestmark = pytest.mark.long

ONE_CELL = ["wifi", "--sig", "ECDSA-P256", "--kem", "X25519", "--baseline", "none"]
START = 1_700_000_000


@pytest.fixture(autouse=True)
def put(monkeypatch):
    """Writes files into the folder that stands in for /sys."""
    root = pathlib.Path("machine").absolute()
    monkeypatch.setenv("PQTOLL_SENSOR_ROOT", str(root))

    def write(folder, **files):
        folder = root / "sys/class" / folder
        folder.mkdir(parents=True, exist_ok=True)
        for name, text in files.items():
            (folder / name).write_text(f"{text}\n")
        return folder
    return write


@contextlib.contextmanager
def changing(path, value):
    """Keeps the file's number at value(), in place."""
    done = threading.Event()

    def work():
        with open(path, "r+b") as file:
            while not done.wait(0.002):
                os.pwrite(file.fileno(), b"%012d\n" % value(), 0)
    thread = threading.Thread(target=work)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()


def query(text, *values):
    with contextlib.closing(sqlite3.connect("pqtoll.db")) as database, database:
        return database.execute(text, values).fetchall()


def test_without_a_sensor_there_is_no_figure():
    assert {(cell["energy_mj"], cell["thermal"]) for cell in document("speed", "--runs", 1)["cells"]} == {(None, None)}
    for meter in ["rapl", "pi5", "hwmon", "battery"]:
        assert f"--meter {meter}: " in refusal("speed", "--meter", meter, status=1)
    assert "exclude each other" in refusal("speed", "--meter", "rapl", "--watts", 1)
    assert "cannot see a modelled" in refusal("wifi", "--engine", "model", "--meter", "rapl")


@pytest.mark.parametrize("engine", ["testbed", "model"])
def test_an_assumed_power_gives_a_modelled_figure(engine):
    [cell] = document(*ONE_CELL, "--engine", engine, "--runs", 3, "--watts", "2.5W")["cells"]
    energy = cell["energy_mj"]
    assert energy["per_completed"] == energy["per_attempt"] == approx(2.5 * cell["ms"]["total"]["mean"], rel=1e-4)
    assert (energy["meter"], energy["basis"], energy["above_idle"]) == ("watts", "modelled", None)
    assert "Energy in mJ, modelled" in pqtoll("report").stdout
    [doubled] = document("report", "--watts", 5)["cells"]
    assert doubled["energy_mj"]["per_attempt"] == approx(2 * energy["per_attempt"], rel=1e-4)


def test_concurrent_handshakes_share_the_energy_of_their_time():
    [cell] = document("tls", *ONE_CELL[1:], "--delay", "20ms", "--clients", 10, "--runs", 20, "--watts", 2)["cells"]
    assert cell["energy_mj"]["per_completed"] == approx(2000 / cell["per_second"], rel=0.2)


def test_concurrent_devices_each_draw_the_assumed_power():
    [cell] = document("tls", *ONE_CELL[1:], "--device", "cortex-m4", "--clients", 5, "--runs", 5, "--watts", 2)["cells"]
    assert cell["energy_mj"]["per_completed"] == approx(2 * cell["ms"]["last_byte"]["mean"], rel=1e-3)


def test_failed_attempts_cost_energy_and_complete_nothing():
    [cell] = document("wifi", "--sig", "SLH-DSA-SHA2-128f", "--baseline", "none", "--runs", 1, "--watts", 1)["cells"]
    assert cell["completed"] == 0
    assert cell["energy_mj"]["per_completed"] is None and cell["energy_mj"]["per_attempt"] > 1


def test_a_sensor_is_read_beside_the_testbed_and_stored(put):
    """2 W during the idle pause, which takes 1.4 s, and 5 W once the database has that pause."""
    chip = put("hwmon/hwmon0", name="ina226", power1_input=2_000_000)
    put("thermal/thermal_zone0", type="cpu-thermal", temp=71500)
    rested = []

    def microwatts():
        if not rested and os.path.exists("pqtoll.db-wal"):
            with contextlib.suppress(sqlite3.Error):
                rested.extend(query("SELECT 1 FROM windows"))
        return 5_000_000 if rested else 2_000_000
    with changing(chip / "power1_input", microwatts):
        [cell] = document(*ONE_CELL, "--backhaul", "20ms", "--runs", 6)["cells"]
    energy = cell["energy_mj"]
    assert (energy["meter"], energy["basis"], energy["attempts"]) == ("hwmon", "emulated", 6)
    assert energy["idle_watts"] == approx(2) and energy["watts"] == approx(5, rel=0.02)
    assert energy["per_completed"] == approx(energy["watts"] * energy["window_s"] * 1000 / 6, rel=1e-4)
    assert energy["above_idle"] == approx(0.6 * energy["per_completed"], rel=0.02)
    assert 10 < energy["rate_hz"] < 55 and "not a client's energy" in energy["covers"]
    # The daemons' start and the warm-up lie outside the window.
    assert query("SELECT began_unix_ns, ended_unix_ns FROM windows WHERE cell") == query(
        "SELECT min(started_unix_ns), max(started_unix_ns + total_ns) FROM samples")
    assert cell["thermal"] == {"celsius": 71.5, "throttled": None}
    assert document("report")["cells"][0]["energy_mj"] == energy
    text = pqtoll("report").stdout
    assert "by hwmon at" in text and "reached 72 °C" in text


def test_a_counter_that_wraps_gives_the_right_energy(put):
    """10 W, on a counter that wraps every second."""
    zone = put("powercap/intel-rapl:0", name="package-0", max_energy_range_uj=10_000_000, energy_uj=0)
    with changing(zone / "energy_uj", lambda: int(time.monotonic() * 10e6) % 10_000_000):
        [cell] = document(*ONE_CELL, "--backhaul", "60ms", "--runs", 5, "--meter", "rapl")["cells"]
    assert cell["energy_mj"]["window_s"] > 1 and cell["energy_mj"]["watts"] == approx(10, rel=0.15)


def test_a_window_too_short_is_refused_with_a_count_that_does(put):
    put("hwmon/hwmon0", name="ina219", power1_input=3_000_000)
    result = document("speed", "--kem", "ML-KEM-768", "--runs", 20)
    assert [cell["energy_mj"] for cell in result["cells"]] == [None] * 3 and steady_ids(result) == {"window-too-short"}
    assert all(int(finding["fix"].split()[2]) > 200 for finding in steady_findings(result))


def test_tickets_are_fetched_outside_the_windows():
    document(*ONE_CELL, "--session", "resumed", "--runs", 4)
    primed = query("SELECT started_unix_ns FROM samples WHERE priming_ns")
    assert len(primed) > 1 and query("SELECT began_unix_ns FROM windows ORDER BY 1") == primed


@pytest.fixture
def finished():
    """A run whose windows lie at round times: idle from 1 to 3 s, then 10 attempts of each cell from 4, 6 and 8 s."""
    pqtoll("speed", "--kem", "X25519", "--runs", 10)
    query("UPDATE windows SET began_unix_ns = (? + 2 + 2 * cell) * 1000000000, "
          "ended_unix_ns = (? + 4 + 2 * cell) * 1000000000", START, START)
    query("INSERT INTO windows VALUES (1, NULL, ?, ?, 0, 0, 0, NULL, NULL, NULL)",
          (START + 1) * 10**9, (START + 3) * 10**9)


def recording(header, row, seconds=11):
    """At 5 V: 1 W until 4 s, then 2, 3 and 4 W for 2 s each. `row` makes a line from the time and the amperes."""
    return header + "\n" + "".join(row(i / 100, max(1, (i - 1) // 200) / 5) + "\n" for i in range(seconds * 100))


JOULESCOPE = recording("#time,current,voltage,power,charge,energy", lambda t, a: f"{t},{a},5.0,{5 * a},0,0")
EXPORTS = {
    "joulescope": (JOULESCOPE, ["--meter-start", "2023-11-14T23:13:20+01:00"]),
    "ppk2": (recording("Timestamp(ms),Current(uA),D0-D7", lambda t, a: f"{t * 1000:.2f},{a * 1e6:.3f},00000000"),
             ["--meter-start", START, "--volts", 5]),
    "monsoon": (recording("Time(ms),Main(mA),USB(mA),Main Voltage(V),", lambda t, a: f"{t},{a * 1000},9,5.0,"),
                ["--meter-start", START]),
    "fnirsi": (recording("timestamp sample_in_packet voltage_V current_A",
                         lambda t, a: f"{START + t:.3f} 0 5.0 {a}"), []),
}
SAVINGS = {
    "plain": lambda text: text.encode(),
    "crlf and a mark": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16": lambda text: text.replace(",", "\t").encode("utf-16"),
    "decimal commas": lambda text: text.replace(",", ";").replace(".", ",").encode(),
    "titles": lambda text: f"Bench 3, 14 November 2023\n\n{text}\nTotal\n".encode(),
}


def overlay(content, *words):
    pathlib.Path("export.csv").write_bytes(content)
    return document("report", "--meter-file", "export.csv", *words)


@pytest.mark.parametrize("meter", EXPORTS)
def test_an_export_is_laid_over_a_run_however_it_was_saved(finished, meter):
    text, words = EXPORTS[meter]
    for name, save in SAVINGS.items():
        figures = [cell["energy_mj"] for cell in overlay(save(text), *words)["cells"]]
        millijoules = [(one["per_completed"], one["above_idle"]) for one in figures]
        assert millijoules == [(400, 200), (600, 400), (800, 600)], name
        assert (figures[0]["meter"], figures[0]["basis"], figures[0]["rate_hz"]) == (meter, "measured", 100)


def test_a_window_that_the_export_misses_in_part_has_no_figure(finished):
    lines = JOULESCOPE.splitlines(keepends=True)
    result = overlay("".join(lines[:650] + lines[750:950]).encode(), "--meter-start", START)
    assert [cell["energy_mj"] is not None for cell in result["cells"]] == [True, False, False]
    assert steady_ids(result) == {"no-energy"}


def test_a_slow_export_is_refused(finished):
    result = overlay("".join(JOULESCOPE.splitlines(keepends=True)[::50]).encode(), "--meter-start", START)
    assert steady_ids(result) == {"window-too-short"} and not any(cell["energy_mj"] for cell in result["cells"])


@pytest.mark.parametrize("text, words, cause", [
    (JOULESCOPE, ["--meter-start", START + 3600], "from 2023-11-14T23:13:20Z to 2023-11-14T23:13:30Z, overlaps no run"),
    (JOULESCOPE, [], "--meter-start"),
    (JOULESCOPE, ["--meter-start", "noon"], "is not a time"),
    (EXPORTS["ppk2"][0], ["--meter-start", START], "--volts"),
    (JOULESCOPE * 2, ["--meter-start", START], "export.csv:1103: the time goes back"),
    (JOULESCOPE.replace("0.02,0.2,5.0,1.0", "0.02,0.2,5.0,n/a"), ["--meter-start", START],
     ':4: "n/a" is not a number'),
    (JOULESCOPE.replace(".", ","), ["--meter-start", START], "separate them by semicolons"),
    (JOULESCOPE.replace("\n0.02,", "\nNaN,"), ["--meter-start", START], ':4: "NaN" is not a number'),
    ("a,b\n1,2\n", [], "has no header"),
    ("PK\3\4\0", [], "not a text table"),
], ids=range(10))
def test_a_bad_export_is_refused(finished, text, words, cause):
    pathlib.Path("export.csv").write_text(text)
    assert cause in refusal("report", "--meter-file", "export.csv", *words)


@pytest.mark.parametrize("name, words, joules", [
    ("joulescope_statistics.csv", [], approx(20.5321, abs=1e-4)),
    ("ppk2_excerpt.csv", ["--volts", 3], approx(50.014e-6 * 3 * 10e-6)),
    # 0 V throughout, and a step back in time.
    ("fnirsi_logger.txt", [], 0),
])
def test_real_exports_add_up(finished, name, words, joules):
    shutil.copy(shared(f"meters/{name}"), "real.txt")
    [run] = document("report", "--meter-file", "real.txt", "--meter-start", START + 4, *words)["runs"]
    assert run["meter"]["file_joules"] == joules


@pytest.mark.slow
def test_a_run_for_a_bench_meter_has_a_pause_and_long_blocks():
    began = time.time()
    notes = steady_ids(document(*ONE_CELL, "--backhaul", "40ms", "--runs", 12, "--meter", "bench"))
    assert "awaits-export" in notes
    text = recording("time(s),power(W)", lambda t, _: f"{began + t},3", seconds=int(time.time() - began) + 1)
    energy = overlay(text.encode())["cells"][0]["energy_mj"]
    assert (energy["attempts"], energy["watts"], energy["idle_watts"]) == (12, 3, 3)


def test_a_sensor_that_was_asked_for_and_is_not_there_is_said():
    words = ["speed", "--kem", "X25519", "--runs", 1]
    assert [steady_ids(document(*words, *meter)) for meter in ([], ["--meter", "auto"])] == [set(), {"no-energy"}]


def test_turns_too_short_for_a_bench_meter_are_said_before_there_is_an_export():
    pqtoll("speed", "--kem", "X25519", "--runs", 2)
    change_database("pqtoll.db", "UPDATE runs SET provenance = json_set(provenance, '$.bench_window_s', 5)")
    assert steady_ids(document("report")) == {"awaits-export", "window-too-short"}
    change_database("pqtoll.db", "UPDATE windows SET ended_unix_ns = began_unix_ns + 6000000000")
    assert steady_ids(document("report")) == {"awaits-export"}
