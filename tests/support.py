"""What the tests share: where things are, and how to run them."""
import os
import pathlib

import pytest

ROOT = pathlib.Path(__file__).resolve().parent.parent
BUILD = ROOT / os.environ.get("PQTOLL_BUILD", "build")


def shared(name):
    """A file of the public test material beside the checkout; the test is skipped where that is absent."""
    path = ROOT.parent / "shared" / name
    if not path.exists():
        pytest.skip(f"the public test file {name} is not beside this checkout")
    return path
