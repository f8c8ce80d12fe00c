"""The testbed's own costs, and the model against it, on the demo's cells at 100 runs each."""
import statistics
import subprocess
import tempfile

from harness import PQTOLL, Run, run, show


def authenticating_s(testbed: Run) -> float:
    means = [(cell["completed"], cell["ms"]["total"]["mean"], cell["priming_ms"]) for cell in testbed.cells]
    return float(sum(count * (total + priming) for count, total, priming in means if count)) / 1000


def show_testbed(testbed: Run) -> None:
    completed = [cell for cell in testbed.cells if cell["completed"]]
    show("relay's lateness, median", statistics.median(cell["relay_late_us"] for cell in completed), "µs", most=5)
    show("wall time over the authentications' sum", testbed.wall_s / authenticating_s(testbed), "x")
    show("wall time over (1.2 x that sum + 1 s a cell)",
         testbed.wall_s / (1.2 * authenticating_s(testbed) + len(testbed.cells)), "x", most=1)
    show("pqtoll's peak memory", testbed.peak_mb, "MB", most=50)
    few, many = (run("wifi", "--link", "wired", "--runs", runs).peak_mb for runs in ("50", "500"))
    show("peak memory at ten times the runs, over that before", many / few, "x", most=1.05)


def errors_percent(testbed: Run, model: Run) -> list[float]:
    return [abs(modelled["ms"]["total"]["median"] / real["ms"]["total"]["median"] - 1) * 100
            for real, modelled in zip(testbed.cells, model.cells) if real["completed"]]


def show_model(testbed: Run) -> None:
    words = ("run", "demo", "--runs", "100", "--engine", "model")
    model = run(*words)
    show("testbed's wall time over the model's", testbed.wall_s / model.wall_s, "x", least=50)
    with tempfile.TemporaryDirectory() as folder:
        # None of these cells is the demo's.
        run("wifi", "--sig", "ECDSA-P256", "--method", "ttls-pap,peap", "--link", "wifi-5,wifi-2.4", "--baseline",
            "none", "--db", f"{folder}/here.db")
        calibrated = run(*words, "--calibration", f"{folder}/here.db")
    for name, result in ("as it comes", model), ("calibrated here", calibrated):
        errors = errors_percent(testbed, result)
        show(f"model {name}: error in a cell's time, median", statistics.median(errors), "%")
        show(f"  worst of {len(errors)}", max(errors), "%", most=10)


def show_check() -> None:
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([str(PQTOLL), "pki", "--sig", "ML-DSA-87", "--intermediates", "1", "--out", folder], check=True,
                       capture_output=True)
        words = ("check", "--server-chain", f"{folder}/server.pem", "--client-chain", f"{folder}/client.pem")
        show("check, every server and supplicant", statistics.median(run(*words).wall_s for _ in range(9)), "s",
             most=0.1)


def main() -> None:
    testbed = run("run", "demo", "--runs", "100")
    show_testbed(testbed)
    show_model(testbed)
    show_check()


if __name__ == "__main__":
    main()
