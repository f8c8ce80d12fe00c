"""The schemes' known-answer tests, compiled for aarch64 and run under qemu-user. scripts/aarch64.sh prepares for it.

A scheme takes part through its folder in tests/, with each case that has "answers", "official" or "vectors" in its
path.
"""
import concurrent.futures
import os
import re
import shutil
import subprocess

import pytest

from support import BUILD, ROOT

LIBRARIES = ROOT / ".deps/aarch64"
CROSS_BUILD = BUILD / "aarch64"
SCHEMES = sorted(path.parent.name for path in ROOT.glob("provider/*/CMakeLists.txt") if path.parent.name != "common")
PREPARED = (LIBRARIES / ".complete").exists() and all(map(shutil.which, ["aarch64-linux-gnu-gcc", "qemu-aarch64"]))
JOBS = len(os.sched_getaffinity(0))

pytestmark = [pytest.mark.skipif(os.environ.get("PQTOLL_SLOW_TESTS") != "1", reason="slow; set PQTOLL_SLOW_TESTS=1"),
              pytest.mark.skipif(not PREPARED, reason="no aarch64 compiler and libraries; run scripts/aarch64.sh")]


def run(*command):
    result = subprocess.run(command, capture_output=True, text=True, timeout=600)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def emulate(scheme, *arguments):
    # Emulating pointer authentication, which the default processor has, is slow. This is the Raspberry Pi 4's.
    return run("qemu-aarch64", "-cpu", "cortex-a72", "-L", LIBRARIES, CROSS_BUILD / f"unit_{scheme}", *arguments)


@pytest.fixture(scope="module", autouse=True)
def built():
    run("cmake", "-S", ROOT / "tests/aarch64", "-B", CROSS_BUILD)
    run("cmake", "--build", CROSS_BUILD, "-j", str(JOBS))


@pytest.mark.parametrize("scheme", SCHEMES)
def test_known_answers(scheme):
    cases = re.findall(r"^/\S*(?:answers|official|vectors)\S*$", emulate(scheme, "-l"), re.M)
    assert cases, "the scheme has no known-answer case"
    with concurrent.futures.ThreadPoolExecutor(JOBS) as pool:
        # The largest sets come last and take longest, so they start first.
        outputs = list(pool.map(lambda case: emulate(scheme, "-p", case), reversed(cases)))
    assert all("\nok 1 " in output for output in outputs)
    if all("# SKIP" in output for output in outputs):
        pytest.skip(outputs[0].split("# SKIP")[1].splitlines()[0].strip())
