"""Runs the fuzzers of a build from a fixed seed. Usage: run.py BUILD [SECONDS|keep [NAME...]]

A target starts from the inputs in found/NAME.tar.xz, and from those of seeds/NAME.py. `keep`
rewrites the archive from the last run: the inputs that crashed, now or before, and the fewest others that reach the
same code.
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
TARGETS = sorted(path.stem for path in HERE.glob("*.c"))
ENVIRONMENT = {**os.environ, "G_SLICE": "always-malloc", "G_DEBUG": "fatal-criticals", "OPENSSL_CONF": os.devnull}
FAULTS = ("crash-", "leak-", "timeout-", "oom-")


def run(program, *words):
    return subprocess.run([program, "-seed=1", "-timeout=60", f"-artifact_prefix={program}.corpus/", *words],
                          capture_output=True, errors="replace", env=ENVIRONMENT)


def found(name):
    path = HERE / "found" / f"{name}.tar.xz"
    if not path.exists():
        return {}
    with tarfile.open(path) as archive:
        return {member.name: archive.extractfile(member).read() for member in archive}


def lay_out_inputs(name, folder):
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    inputs = found(name) | {f"seed-{index}": seed for index, seed in enumerate(seeds.of(name))}
    for file, content in inputs.items():
        (folder / file).write_bytes(content)
    return [folder / file for file in inputs]


def fuzz(program, seconds):
    corpus = program.with_suffix(".corpus")
    lay_out_inputs(program.name, corpus)
    result = run(program, f"-max_total_time={seconds}", "-entropic_scale_per_exec_time=1", corpus)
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
    programs = [pathlib.Path(build, "fuzz", name) for name in names or TARGETS]
    with concurrent.futures.ThreadPoolExecutor(os.cpu_count()) as pool:
        outcomes = list(pool.map(lambda program: (keep if seconds == "keep" else fuzz)(program, seconds), programs))
    return 0 if all(outcomes) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
