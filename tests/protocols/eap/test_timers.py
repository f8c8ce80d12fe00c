"""By default the daemons' own timers end an attempt, on the testbed and in the model."""
import time

import pytest

from support import document, pqtoll, wifi
from test_wifi import patched

pytestmark = pytest.mark.long

SMALL = ("--sig", "Ed25519", "--kem", "X25519")
WEAK = ("--link", "wifi-5", "--snr", 0)
MANY_ROUNDS = (*SMALL, "--intermediates", 4, "--fragment", 130)


@pytest.mark.parametrize("crowd", [(), ("--clients", 2)], ids=["alone", "crowd"])
def test_the_model_waits_for_the_access_points_later_repeats(crowd):
    [patient], [cut] = (wifi("--engine", "model", *SMALL, *WEAK, *crowd, "--seed", 1, *words, runs=400)
                        for words in ((), ("--timeout", "10s")))
    assert patient["completed"] > 280 and cut["completed"] < patient["completed"] - 60
    assert patient["ms"]["total"]["max"] < 70_000
    assert cut["failure"]["message"].startswith("No progress for 10s")
    assert "--timeout" not in patient["failure"]["fix"] and "No progress" not in patient["failure"]["message"]


def test_check_waits_too():
    pqtoll("pki", "--sig", "Ed25519", "--out", "pki")
    patient, cut = (document("check", "--server-chain", "pki/server.pem", "--kem", "X25519", "--server", "freeradius",
                             "--supplicant", "wpa_supplicant", *WEAK, "--runs", 400, *words)["cells"][0]["completed"]
                    for words in ((), ("--timeout", "10s")))
    assert patient > 280 and cut < patient - 60


def test_a_study_leaves_wifi_to_the_daemons_too(tmp_path):
    (tmp_path / "weak.ini").write_text("[weak]\nengine = model\nsuites = Ed25519/X25519\nbaseline = none\nsnr = 0\n")
    [cell] = document("run", "weak.ini", "--runs", 400, "--seed", 1)["cells"]
    assert cell["completed"] > 280


@pytest.mark.parametrize("supplicant, seconds", [("wpa_supplicant", 30), ("windows", 18)])
def test_a_supplicant_gives_up_without_a_request(supplicant, seconds):
    wifi("--engine", "model", *SMALL, *WEAK, "--supplicant", supplicant, "--seed", 1, runs=400)
    assert f"gives up after {seconds}s without a request: frames were lost" in pqtoll("report", "--samples").stdout


def test_wpa_supplicant_has_no_timer_for_the_whole_on_a_wire():
    wired, radio = wifi("--engine", "model", *MANY_ROUNDS, "--backhaul", "2s", "--link", "wired,wifi-5")
    assert wired["ms"]["total"]["median"] > 70_000 and "the 70 s that" in radio["failure"]["message"]


@pytest.mark.slow
def test_the_real_daemons_finish_after_a_long_silence():
    """The server misses the request and its repeats after 3 and 9 s, and answers the one after 21 s."""
    began_s = time.monotonic()
    [cell] = wifi(*SMALL, "--daemons", patched("freeradius", "echo Ready to process requests; sleep 15"))
    assert cell["completed"] == 1 and time.monotonic() - began_s > 15


@pytest.mark.slow
def test_the_real_access_point_gives_up_on_a_silent_server():
    folder = patched("hostapd", "sed -i 's/shared_secret=/&x/' hostapd.conf")
    [cell] = wifi(*SMALL, "--daemons", folder)
    assert cell["failure"]["message"] == (
        "The access point gives up after 30s without an answer: after 1 round trips the server did not answer.")
