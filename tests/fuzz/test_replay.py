"""Each fuzz target on its seeds and on what fuzzing has found."""
import pathlib
import subprocess

import pytest

import run
from support import BUILD


@pytest.mark.parametrize("name", run.TARGETS)
@pytest.mark.long
def test_replay(name):
    paths = run.lay_out_inputs(name, pathlib.Path("inputs"))
    result = subprocess.run([BUILD / "fuzz" / name, *paths], capture_output=True, errors="replace", timeout=600,
                            env=run.ENVIRONMENT)
    assert result.returncode == 0, result.stderr[-5000:]
    assert int(result.stdout) == len(paths) > 0
