"""Our Falcon and HQC against oqs-provider's, through EVP, interleaved. PQTOLL_PEER_PROVIDER names its file."""
import os

from harness import run, show

TARGETS = {"Falcon": {"keygen": 1.0, "sign": 0.7, "verify": 0.6},
           "HQC": {"keygen": 0.05, "encaps": 0.05, "decaps": 0.05}}


def main() -> None:
    peer = os.environ.get("PQTOLL_PEER_PROVIDER")
    if not peer:
        print("skipped: PQTOLL_PEER_PROVIDER does not name a build of oqs-provider")
        return
    cells = run("speed", "--sig", "Falcon-512,Falcon-1024", "--kem", "HQC-1,HQC-3,HQC-5", "--runs", "100",
                "--provider", os.path.abspath(peer)).cells
    print(f"peer: {cells[1]['implementation']} {cells[1]['implementation_version']}")
    for ours, theirs in zip(cells[::2], cells[1::2]):
        ratio = ours["ms"]["total"]["median"] / theirs["ms"]["total"]["median"]
        show(f"{ours['algorithm']} {ours['operation']}, our median over theirs", ratio, "x",
             most=TARGETS[ours["algorithm"].split("-")[0]][ours["operation"]])


if __name__ == "__main__":
    main()
