"""pqtoll load: the client's CPU time beside eapol_test's, whether one core saturates FreeRADIUS, and its memory.

With PQTOLL_SLOW_TESTS=1 the open sessions use ML-DSA-65 and the long run has 100,000 authentications: 4 minutes."""
import os
import pathlib
import re
import resource
import socket
import statistics
import subprocess
import tempfile
import time

from harness import PQTOLL, peak_kb, run, show

PAIRS, REPEATS, PROCESSES = 7, 6, 8
LOAD = ["load", "--baseline", "none", "--meter", "none"]
SUITES = ["ECDSA-P256/X25519", "ML-DSA-65/X25519MLKEM768"]
IS_LONG = bool(os.environ.get("PQTOLL_SLOW_TESTS"))


def cpu_ms(words: list[str], folder: pathlib.Path, environment: dict[str, str]) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(words, cwd=folder, env=environment, stdout=subprocess.DEVNULL, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return (after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime) * 1000


def compare(suite: str, folder: pathlib.Path, port: int) -> None:
    secret = re.findall(r"secret = (\w+)", (folder / "radiusd.conf").read_text())[0]
    (folder / "secret").write_text(secret)
    listing = subprocess.run([PQTOLL, "exec", "env", "-0"], env={**os.environ, "OPENSSL_CONF": "openssl.cnf"},
                             capture_output=True, text=True, check=True).stdout
    environment = dict(entry.split("=", 1) for entry in listing.split("\0") if entry)
    peer = ["eapol_test", "-c", "wpa_supplicant.conf", "-a", "127.0.0.1", "-p", str(port), "-s", secret]
    figures = []
    for _ in range(PAIRS):
        cell = run("load", "--meter", "none", "--target", f"127.0.0.1:{port}", "--secret-file", f"{folder}/secret",
                   "--pki", str(folder), "--kem", suite.split("/")[1], "--clients", "16", "--runs", "960").cells[0]
        if cell["failure"]:
            raise SystemExit(cell["failure"]["message"])
        each = statistics.mean(cpu_ms(peer, folder, environment) for _ in range(PROCESSES))
        repeated = (cpu_ms([*peer, "-r", str(REPEATS)], folder, environment) - each) / REPEATS
        figures.append((cell["cpu_ms"]["client"], repeated, each))
    name = suite.split("/")[0]
    show(f"{name}: client CPU an authentication", statistics.median(own for own, _, _ in figures), "ms")
    show(f"{name}: eapol_test -r over it", statistics.median(r / own for own, r, _ in figures), "x", least=3.5)
    show(f"{name}: a process each over it", statistics.median(e / own for own, _, e in figures), "x", least=5)


def client_cpu(suite: str) -> None:
    with tempfile.TemporaryDirectory() as kept, socket.socket(type=socket.SOCK_DGRAM) as holder:
        run(*LOAD, "--suites", suite, "--runs", "1", "--keep", kept)
        holder.bind(("127.0.0.1", 0))
        port, folder = holder.getsockname()[1], pathlib.Path(kept) / "load_1"
        holder.close()
        (folder / "radiusd.conf").write_text((folder / "radiusd.conf").read_text().replace("= 1812", f"= {port}"))
        with subprocess.Popen([PQTOLL, "exec", "freeradius", "-f", "-d.", "-nradiusd", "-lstdout"], cwd=folder,
                              env={**os.environ, "OPENSSL_CONF": "openssl.cnf"}, text=True,
                              stdout=subprocess.PIPE) as server:
            try:
                next(line for line in server.stdout or [] if "Ready to process" in line)
                compare(suite, folder, port)
            finally:
                server.kill()


def saturation() -> None:
    processors = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(processors)[:2])
    for cell in run(*LOAD, "--suites", ",".join(SUITES), "--clients", "64", "--duration", "3s").cells:
        show(f"{cell['sig']}: one-core FreeRADIUS busy, at {cell['per_second']:.0f}/s",
             100 * cell["load"]["server_busy"], "%", least=90)
    os.sched_setaffinity(0, processors)


def open_sessions() -> None:
    """Opens the sessions in one burst, of which the server's socket drops a part."""
    result = run(*LOAD, "--suites", SUITES[IS_LONG], "--arrivals", "1000000/s", "--runs", "10000", "--retry", "300ms",
                 "--timeout", "30s" if IS_LONG else "10s")
    cell = result.cells[0]
    show(f"{cell['sig']}: sessions open at once, {cell['completed']:,} completed",
         cell["load"]["most_open"] / 1000, "k", least=10)
    show("  peak memory", result.peak_mb, "MB", most=2000)


def growth() -> None:
    """From a fifth of the run to nine tenths; the statistics at its end need memory for each sample."""
    runs, peaks = 100000 if IS_LONG else 12000, []
    words = [*LOAD, "--suites", SUITES[0], "--resume", "50%", "--clients", "16", "--runs", str(runs), "--strict"]
    with tempfile.TemporaryDirectory() as folder:
        with subprocess.Popen([str(PQTOLL), *words], cwd=folder, stdout=subprocess.DEVNULL) as process:
            while process.poll() is None:
                peaks.append(peak_kb(process.pid))
                time.sleep(0.1)
    if process.returncode != 0:
        raise SystemExit("an authentication failed in the long run")
    grown_kb = peaks[len(peaks) * 9 // 10] - peaks[len(peaks) // 5]
    show(f"memory grown over {runs * 7 // 10:,} authentications", grown_kb / 1000, "MB", most=5)


if __name__ == "__main__":
    for each_suite in SUITES:
        client_cpu(each_suite)
    saturation()
    open_sessions()
    growth()
