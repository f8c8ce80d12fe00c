"""What the benchmarks share: running pqtoll in a scratch folder, and printing a figure beside its target."""
import dataclasses
import json
import os
import pathlib
import subprocess
import tempfile
import time
from typing import Any

ROOT = pathlib.Path(__file__).resolve().parent.parent
PQTOLL = ROOT / os.environ.get("PQTOLL_BUILD", "build") / "pqtoll"


@dataclasses.dataclass
class Run:
    cells: list[dict[str, Any]]
    wall_s: float
    peak_mb: float


def peak_kb(pid: int) -> int:
    """Counts only this process: getrusage would count its daemons too."""
    lines = pathlib.Path(f"/proc/{pid}/status").read_text().splitlines()
    return max((int(line.split()[1]) for line in lines if line.startswith("VmHWM")), default=0)


def run(*words: str) -> Run:
    with tempfile.TemporaryDirectory() as folder, open(f"{folder}/out.json", "w+") as out:
        began, peak = time.monotonic(), 0
        with subprocess.Popen([str(PQTOLL), *words, "--json"], cwd=folder, stdout=out) as process:
            while process.poll() is None:
                peak = max(peak, peak_kb(process.pid))
                time.sleep(min(0.25, 0.001 + (time.monotonic() - began) / 50))
        wall_s = time.monotonic() - began
        if process.returncode != 0:
            raise SystemExit(f"pqtoll {' '.join(words)} failed")
        out.seek(0)
        return Run(json.load(out)["cells"], wall_s, peak / 1000)


def show(name: str, value: float, unit: str = "", most: float | None = None, least: float | None = None) -> None:
    met = (most is None or value <= most) and (least is None or value >= least)
    target = f"at most {most:g}" if most is not None else f"at least {least:g}" if least is not None else ""
    verdict = "" if not target else "met" if met else "MISSED"
    print(f"{name:<58}{value:>10.3g} {unit:<4}{target:>16}  {verdict}".rstrip(), flush=True)
