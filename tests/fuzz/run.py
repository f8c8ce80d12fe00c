"""Runs each fuzzer of a build briefly, from a fixed seed. Usage: run.py BUILD [SECONDS [NAME...]]

A target starts from the files in seeds/NAME/, and from what the function of its name in seeds.py gives.
It needs neither.
"""
import concurrent.futures
import os
import pathlib
import re
import shutil
import subprocess
import sys

import seeds

HERE = pathlib.Path(__file__).resolve().parent


def fuzz(folder, name, seconds):
    corpus = folder / f"{name}.corpus"
    shutil.rmtree(corpus, ignore_errors=True)
    corpus.mkdir()
    kept = [path.read_bytes() for path in sorted((HERE / "seeds" / name).glob("*"))]
    for index, seed in enumerate(kept + getattr(seeds, name, list)()):
        (corpus / str(index)).write_bytes(seed)
    result = subprocess.run([folder / name, "-seed=1", f"-max_total_time={seconds}", "-timeout=20",
                             f"-artifact_prefix={folder}/{name}.", corpus], capture_output=True, errors="replace",
                            env={**os.environ, "G_SLICE": "always-malloc", "G_DEBUG": "fatal-criticals"})
    done = re.search(r"#(\d+)\s+DONE\s+cov: (\d+)", result.stderr)
    passed = result.returncode == 0 and done is not None
    print(f"{name}: {done[1]} inputs, {done[2]} edges" if passed else f"{result.stderr[-5000:]}\n{name}: FAILED")
    return passed


def main(build, seconds=4, *names):
    names = names or sorted(path.stem for path in HERE.glob("*.c"))
    with concurrent.futures.ThreadPoolExecutor(os.cpu_count()) as pool:
        return 0 if all(list(pool.map(lambda name: fuzz(pathlib.Path(build) / "fuzz", name, seconds), names))) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
