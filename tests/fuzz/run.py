"""Runs the fuzzers of a build from a fixed seed. Usage: run.py BUILD [SECONDS|keep [NAME...]]

A target starts from the inputs in found/NAME.tar.xz, and from what the function of its name in seeds.py gives. With 0
seconds it only replays those. `keep` rewrites the archive from the last run: the inputs that crashed, now or before,
and the fewest others that reach the same code.
"""
import concurrent.futures
import io
import os
import pathlib
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile

import seeds

HERE = pathlib.Path(__file__).resolve().parent
FAULTS = ("crash-", "leak-", "timeout-", "oom-")


def run(program, *words):
    return subprocess.run([program, "-seed=1", "-timeout=60", f"-artifact_prefix={program}.corpus/", *words],
                          capture_output=True, errors="replace",
                          env={**os.environ, "G_SLICE": "always-malloc", "G_DEBUG": "fatal-criticals"})


def found(name):
    path = HERE / "found" / f"{name}.tar.xz"
    if not path.exists():
        return {}
    with tarfile.open(path) as archive:
        return {member.name: archive.extractfile(member).read() for member in archive}


def fuzz(program, seconds):
    corpus = program.with_suffix(".corpus")
    shutil.rmtree(corpus, ignore_errors=True)
    corpus.mkdir()
    made = {f"seed-{index}": seed for index, seed in enumerate(getattr(seeds, program.name, list)())}
    for name, content in {**found(program.name), **made}.items():
        (corpus / name).write_bytes(content)
    result = run(program, f"-max_total_time={seconds}" if int(seconds) else "-runs=0",
                 "-entropic_scale_per_exec_time=1", corpus)
    done = re.search(r"#(\d+)\s+DONE\s+cov: (\d+)", result.stderr)
    passed = result.returncode == 0 and done is not None
    print(f"{program.name}: {done[1]} inputs, {done[2]} edges" if passed else
          f"{result.stderr[-5000:]}\n{program.name}: FAILED")
    return passed


def keep(program, _):
    corpus = program.with_suffix(".corpus")
    with tempfile.TemporaryDirectory() as fewest:
        run(program, "-merge=1", "-use_counters=0", fewest, corpus).check_returncode()
        paths = [*pathlib.Path(fewest).iterdir(), *(path for path in corpus.iterdir() if path.name.startswith(FAULTS))]
        with tarfile.open(HERE / "found" / f"{program.name}.tar.xz", "w:xz") as archive:
            for path in sorted(paths, key=lambda path: path.name):
                member = tarfile.TarInfo(path.name)
                member.size = path.stat().st_size
                archive.addfile(member, io.BytesIO(path.read_bytes()))
    return True


def main(build, seconds=4, *names):
    programs = [pathlib.Path(build, "fuzz", name) for name in names or sorted(path.stem for path in HERE.glob("*.c"))]
    with concurrent.futures.ThreadPoolExecutor(os.cpu_count()) as pool:
        outcomes = list(pool.map(lambda program: (keep if seconds == "keep" else fuzz)(program, seconds), programs))
    print(f"{outcomes.count(True)} passed, {outcomes.count(False)} failed")
    return 0 if all(outcomes) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
