"""The model fits itself to the machine, and its intervals cover its own error."""
import csv
import io
import json
import os
import pathlib
import time

import pytest

from support import change_database, document, pqtoll, wifi

pytestmark = pytest.mark.long

MODEL = ("wifi", "--engine", "model", "--sig", "Ed25519", "--kem", "X25519", "--link", "wired")
ALONE = (*MODEL, "--baseline", "none")
CHECK = ("check", "--server-chain", "pki/server.pem", "--server", "freeradius", "--supplicant", "wpa_supplicant",
         "--link", "wired")


def fit(*words, **options):
    return document(*ALONE, "--runs", 1, *words, **options)["runs"][0]["fit"]


def cache_file():
    [path] = pathlib.Path(os.environ["XDG_CACHE_HOME"], "pqtoll").glob("fit-*.json")
    return path


def pretend(age_s=0, **changes):
    """Changes the fit in the cache, as if the probes had run on another machine."""
    cached = json.loads(cache_file().read_text())
    cached["fit"].update({"handling_scale": 1, "work_scale": 1, "crypto_scale": 1, "disturbed": False, **changes})
    cache_file().write_text(json.dumps({**cached, "unix_s": int(time.time()) - age_s}))
    return cached["fit"]


def test_the_fit_is_made_once_and_recorded():
    first = fit()
    assert first["source"] == "probes" and min(first[f"{part}_scale"] for part in ("handling", "work", "crypto")) > 0
    assert fit() == first == json.loads(cache_file().read_text())["fit"]
    assert "fit" not in document("wifi", "--baseline", "none", "--runs", 1)["runs"][0]


def test_a_slower_machine_has_slower_daemons():
    fit()
    pretend()
    [usual] = document(*ALONE)["cells"]
    pretend(handling_scale=3, work_scale=3)
    [slow] = document(*ALONE)["cells"]
    assert slow["ms"]["ap"]["median"] == pytest.approx(3 * usual["ms"]["ap"]["median"], rel=1e-4)
    assert slow["ms"]["server"]["mean"] > usual["ms"]["server"]["mean"] + 1


def test_daemons_that_sleep_longer_wake_slower():
    cells = wifi("--engine", "model", "--sig", "Ed25519", "--link", "wired,wifi-5,wifi-2.4")
    wired, fast, slow = (cell["ms"]["ap"]["median"] for cell in cells)
    assert 1.3 * wired < fast < slow / 1.3


@pytest.mark.parametrize("words", [CHECK, ("advise", "--sig", "ML-DSA-65", "--kem", "X25519MLKEM768")],
                         ids=["check", "advise"])
def test_forecasts_follow_the_fit_and_repeat(words):
    pqtoll("pki", "--out", "pki")
    first = document(*words)["cells"]
    assert first[0]["fit"]["source"] == "probes" and document(*words)["cells"] == first
    times = []
    for scale in 1, 2, 3:
        pretend(crypto_scale=scale)
        times.append(document(*words)["cells"][0]["ms"]["server"]["mean"])
    assert times[2] - times[1] == pytest.approx(times[1] - times[0], rel=0.001) and times[1] > times[0] + 0.5


@pytest.mark.parametrize("damage", ["", "{", "[]", '{"fit": 1}'])
def test_a_damaged_cache_is_replaced(damage):
    fit()
    cache_file().write_text(damage)
    assert fit() == json.loads(cache_file().read_text())["fit"]


def test_a_fit_is_not_kept_from_another_machine_a_busy_one_or_beyond_belief():
    fit()
    pretend(crypto_scale=777)
    assert fit()["crypto_scale"] == 777
    cache_file().write_text(cache_file().read_text().replace("processors", "others"))
    assert fit()["crypto_scale"] != 777
    pretend(crypto_scale=777, disturbed=True, age_s=3600)
    assert fit()["crypto_scale"] != 777
    pretend(handling_scale=-1)
    assert fit()["handling_scale"] > 0


def test_it_needs_no_cache_and_no_second_processor():
    pathlib.Path("file").touch()
    assert fit(env={**os.environ, "XDG_CACHE_HOME": os.path.abspath("file")},
               preexec_fn=lambda: os.sched_setaffinity(0, {min(os.sched_getaffinity(0))}))["source"] == "probes"


def test_a_continued_run_keeps_its_fit():
    fit("--db", "other.db")
    stored = pretend(handling_scale=2)
    document(*ALONE)
    change_database("pqtoll.db", "DELETE FROM samples WHERE sample >= 5")
    pretend(handling_scale=7)
    results = document(*ALONE, "--continue")
    [run], [cell] = results["runs"], results["cells"]
    assert (run["id_in_database"], run["fit"], cell["completed"]) == (1, stored, 30)
    assert cell["ms"]["ap"]["max"] == cell["ms"]["ap"]["mean"]


def test_the_interval_does_not_shrink_below_the_models_error():
    fit("--db", "other.db")
    widths = []
    for disturbed in False, True:
        pretend(disturbed=disturbed)
        [cell] = document(*ALONE, "--runs", 1000, "--db", f"{disturbed}.db")["cells"]
        for time_ms in (cell["ms"][part] for part in ("total", "client", "ap", "server")):
            assert time_ms["ci_low"] < 0.9 * time_ms["median"] and time_ms["ci_high"] > 1.1 * time_ms["median"]
        widths.append(cell["ms"]["total"]["ci_high"] / cell["ms"]["total"]["median"])
    assert widths[1] > widths[0] + 0.1
    samples = csv.DictReader(io.StringIO(pqtoll("report", "False.db", "--samples").stdout))
    assert len({sample["total_ns"] for sample in samples}) > 900


def test_the_error_is_the_programs_and_not_the_links():
    [cell] = wifi("--engine", "model", "--sig", "Ed25519", "--backhaul", "2s", runs=30)
    total = cell["ms"]["total"]
    assert 0 < total["ci_high"] - total["median"] < cell["ms"]["backhaul"]["median"] / 50


def test_completion_has_wilsons_interval_in_every_output():
    from scipy import stats
    words = (*ALONE[:-4], "--baseline", "none", "--snr", "0,30", "--runs", 200)
    weak, strong = document(*words)["cells"]
    rows = list(csv.DictReader(io.StringIO(pqtoll("report", "--csv").stdout)))
    for cell, row in zip((weak, strong), rows):
        expected = stats.binomtest(cell["completed"], 200).proportion_ci(method="wilson")
        assert cell["completion"] == pytest.approx(
            {"rate": cell["completed"] / 200, "ci_low": expected.low, "ci_high": expected.high}, abs=1e-4)
        assert float(row["completion_ci_low"]) == cell["completion"]["ci_low"]
    text = " ".join(pqtoll("report").stdout.split())
    assert f"{weak['completed']}/200 {int(100 * weak['completion']['ci_low'])}-" in text
    assert "200 of 200 means 98-100%" in text


def test_a_ratio_has_an_interval_in_every_output():
    document(*MODEL, "--runs", 100)
    # The medians' own intervals are then 10 ms with no width, and 20 ms from 15 to 30.
    change_database("pqtoll.db", "UPDATE samples SET model_error_ns = NULL, total_ns = CASE WHEN cell = 1 THEN 1e7 "
                    "WHEN sample < 48 THEN 1.5e7 WHEN sample < 52 THEN 2e7 ELSE 3e7 END")
    baseline, cell = document("report")["cells"]
    assert [cell[f"over_baseline{end}"] for end in ("", "_ci_low", "_ci_high")] == [2, 1.5, 3]
    assert baseline["over_baseline_ci_low"] is None and "2.0x 1.5-3.0" in pqtoll("report").stdout
    assert list(csv.DictReader(io.StringIO(pqtoll("report", "--csv").stdout)))[1]["over_baseline_ci_high"] == "3"


@pytest.mark.parametrize("part, factor, words, verdict", [
    ("server_ns", 1.3, (), "no-change-shown"), ("server_ns", 1.3, ("--tolerance", 1), "worse"),
    ("server_ns", 2, (), "worse"), ("air_ns", 1.3, (), "worse")])
def test_the_machines_drift_is_no_change_but_the_links_is(part, factor, words, verdict):
    for name, scale in ("old.db", 1), ("new.db", factor):
        document(*ALONE, "--db", name)
        change_database(name, "UPDATE samples SET client_ns = 0, air_ns = 0, ap_ns = 0, server_ns = 0, "
                        "total_ns = ? + sample", round(1e7 * scale))
        change_database(name, f"UPDATE samples SET {part} = total_ns")
    [change] = document("report", "new.db", "--against", "old.db", *words)["changes"]
    assert change["verdict"] == verdict


@pytest.mark.parametrize("factors, words, verdict", [
    ((1.9, 1.9, 1.9), [], "no-change-shown"), ((0.55, 0.55, 0.55), [], "no-change-shown"),
    ((2.2, 1, 2.2), [], "worse"), ((2.5, 2.5, 2.5), [], "worse"), ((1.4, 1.4, 1.4), ["--tolerance", "1%"], "worse")])
def test_what_slows_the_access_point_too_is_the_machine(factors, words, verdict):
    for name, scales in ("old.db", (1, 1, 1)), ("new.db", factors):
        document(*ALONE, "--db", name)
        times = [round(1e6 * scale) for scale in scales]
        change_database(name, "UPDATE samples SET air_ns = 0, client_ns = ?, ap_ns = ?, server_ns = ?, "
                        "total_ns = ? + sample", *times, sum(times))
    [change] = document("report", "new.db", "--against", "old.db", *words)["changes"]
    assert change["verdict"] == verdict
