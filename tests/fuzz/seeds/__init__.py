"""Well-formed inputs for the fuzzers to start from: a module for each target, by its name, with a function `seeds`."""
import importlib.util
import pathlib
import sys

ROOT = pathlib.Path(__file__).resolve().parents[3]
sys.path.insert(0, str(ROOT / "tests/helpers"))


def of(target):
    module = f"{__name__}.{target}"
    return importlib.import_module(module).seeds() if importlib.util.find_spec(module) else []
