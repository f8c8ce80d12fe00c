"""How closely real runs keep the configured delays. The tests check only lower bounds."""
import pathlib
import tempfile

from harness import run, show

CLASSICAL = ("--sig", "ECDSA-P256", "--kem", "X25519", "--baseline", "none", "--meter", "none")
DEVICE = """pqtoll-device,1
algorithm,operation,microseconds,cycles,source
X25519,keygen,20000,,
X25519,decaps,40000,,
ECDSA-P256,sign,80000,,
ECDSA-P256,verify,160000,,
"""


def show_devices() -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = pathlib.Path(folder, "slow.csv")
        path.write_text(DEVICE)
        for kind, clients in ("wifi", "1"), ("tls", "8"):
            [cell] = run(kind, *CLASSICAL, "--device", str(path), "--clients", clients, "--runs", clients).cells
            asked_ms = cell["device_times"]["ms"]
            show(f"{kind}: a slow client's time over its device's", cell["ms"]["client"]["mean"] / asked_ms, "x",
                 most=1.04)
        show("  the wall time of 8 such clients over one's", 8000 / cell["per_second"] / asked_ms, "x", most=1.2)


def show_durations() -> None:
    [cell] = run("load", *CLASSICAL, "--clients", "2", "--duration", "1s").cells
    show("load: wall time over --duration", cell["wall_s"], "x", most=1.1)
    [cell] = run("tls", *CLASSICAL, "--loss", "100", "--timeout", "300ms", "--runs", "1").cells
    show("tls: an unanswered attempt's wall time over --timeout", cell["wall_s"] / 0.3, "x", most=1.1)
    [cell] = run("tls", *CLASSICAL, "--delay", "100ms", "--runs", "3").cells
    show("tls: a handshake's time over its three round trips", cell["ms"]["total"]["median"] / 600, "x", most=1.02)


def show_contention() -> None:
    words = ("wifi", *CLASSICAL, "--link", "wifi-2.4", "--clients", "1,3", "--busy", "0,50")
    pairs = zip(run(*words, "--runs", "45").cells, run(*words, "--engine", "model", "--runs", "3000").cells)
    show("wifi: airtime under contention over the model's, worst",
         max(real["ms"]["air"]["median"] / modelled["ms"]["air"]["median"] for real, modelled in pairs), "x", most=1.2)


if __name__ == "__main__":
    show_devices()
    show_durations()
    show_contention()
