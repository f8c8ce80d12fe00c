"""pqtoll analyze against tshark, on 100,000 EAP-TLS authentications over RADIUS.

tshark would take minutes, so it reads the first 2,000, and its time beyond starting up is scaled. That favours it,
since it slows as its tables grow. With PQTOLL_BENCH_WHOLE=1 it reads all of them.
"""
import importlib
import os
import pathlib
import subprocess
import sys
import tempfile

ROOT = pathlib.Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT / "tests"))
captures = importlib.import_module("captures")

COUNT = 100_000
TSHARK_COUNT = COUNT if os.environ.get("PQTOLL_BENCH_WHOLE") else 2_000
FIELDS = ["frame.time_epoch", "radius.code", "radius.State", "eap.code", "eap.len",
          "tls.handshake.extensions_key_share_group"]


def write(path: pathlib.Path, count: int) -> pathlib.Path:
    packets = captures.conversation(captures.flights(server=1430, client=1136, group=captures.X25519))
    with path.open("wb") as file:
        file.writelines(captures.pcap_pieces(captures.crowd(count, packets)))
    return path


def run(words: list[str], out: pathlib.Path) -> tuple[float, float]:
    """Its CPU seconds and its peak megabytes."""
    with out.open("wb") as file:
        child = subprocess.Popen(words, stdout=file, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
    if status != 0:
        sys.exit(f"{words[0]} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6


def tshark(capture: pathlib.Path, out: pathlib.Path) -> tuple[float, float]:
    return run(["tshark", "-n", "-r", str(capture), "-T", "fields", *(f"-e{field}" for field in FIELDS)], out)


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = pathlib.Path(name)
        capture, out = write(folder / "all.pcap", COUNT), folder / "out"
        start, _ = tshark(write(folder / "none.pcap", 0), out)
        theirs, memory = tshark(capture if TSHARK_COUNT == COUNT else write(folder / "some.pcap", TSHARK_COUNT), out)
        theirs = start + (theirs - start) * COUNT / TSHARK_COUNT
        print(f"analyze: {COUNT:,} authentications, {capture.stat().st_size / 1e6:.0f} MB. "
              f"tshark: {theirs:.1f} s, from {TSHARK_COUNT:,} of them in {memory:.0f} MB")
        for form, mark in (("text", b" ok\n"), ("--json", b'"failure": null'), ("--csv", b",full,")):
            ours, memory = run([str(ROOT / "build/pqtoll"), "analyze", str(capture), *[form] * (form != "text")], out)
            with out.open("rb") as file:
                if sum(mark in line for line in file) != COUNT:
                    sys.exit(f"{form}: not every authentication was found")
            print(f"  {form:6} {ours:5.2f} s, {theirs / ours:3.0f} times faster (target 13), "
                  f"{memory:.0f} MB (target under 100)")


if __name__ == "__main__":
    main()
