"""No branch or address in a scheme depends on a secret: Valgrind watches the programs made from schemes/secrets.c.

Valgrind cannot run AVX-512, so that code is not covered.
"""
import os
import shutil
import subprocess

import pytest

from support import BUILD

FOUND_A_LEAK = 99
PROGRAMS = sorted((BUILD / "secrets").iterdir())

pytestmark = pytest.mark.skipif(not shutil.which("valgrind"), reason="Valgrind is not installed")


def cases_of(program):
    listing = subprocess.run([program], capture_output=True, text=True, check=True).stdout
    return [line.split() for line in listing.splitlines()]


def watch(program, level, *arguments):
    command = ["valgrind", "-q", f"--error-exitcode={FOUND_A_LEAK}", "--max-stackframe=8000000", program, *arguments]
    return subprocess.run(command, env={**os.environ, "PQTOLL_CPU": level}, capture_output=True, text=True, timeout=600)


@pytest.mark.parametrize("level", ["portable", "avx2"])
@pytest.mark.parametrize("program,case,pace", [pytest.param(program, case, pace, id=f"{program.name}:{case}")
                                               for program in PROGRAMS for case, pace in cases_of(program)])
def test_nothing_depends_on_a_secret(program, case, pace, level):
    if pace == "slow" and os.environ.get("PQTOLL_SLOW_TESTS") != "1":
        pytest.skip("slow; set PQTOLL_SLOW_TESTS=1")
    result = watch(program, level, case)
    assert result.returncode == 0, result.stderr
    if (level, result.stdout) == ("avx2", "portable\n"):
        pytest.skip("this processor has no AVX2")
    assert result.stdout == level + "\n"


@pytest.mark.parametrize("program", PROGRAMS, ids=lambda program: program.name)
def test_a_branch_on_the_generated_key_is_reported(program):
    """Shows that the marks last through the scheme's key generation."""
    result = watch(program, "avx2", cases_of(program)[0][0], "leak")
    assert result.returncode == FOUND_A_LEAK
    assert "Conditional jump or move depends on uninitialised value" in result.stderr
