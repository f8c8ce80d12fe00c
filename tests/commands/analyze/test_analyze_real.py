"""pqtoll analyze on captures of real programs, against tshark's reading and against what was done to record them."""
import csv

import pytest

from support import document, finding_ids, shared, tshark

GROUPS = {"x25519": "X25519", "secp256r1": "P-256", "secp384r1": "P-384"}
PUBLIC = ["arkime-tls-split-client-hello.pcap", "tcpdump-RADIUS-RFC4675.pcap", "wireshark-wpa2-ft-eap.pcapng",
          "wireshark-wpa3-sae.pcapng", "wireshark-wpa3-suiteb-192.pcapng", "zeek-chrome-1250-tls-x25519-kyber.pcap",
          "zeek-hrr.pcap", "zeek-radius_localhost.pcap", "zeek-tls13_psk_succesfull.pcap"]


def as_tshark_puts_it(cell):
    radius = cell["radius"]
    return {
        "eap_method": (cell["method"] or "").upper(), "tls_version": cell["negotiated"]["tls"],
        "cipher": cell["cipher_suite"] and f"{cell['cipher_suite']:#06x}", "group": cell["negotiated"]["kem"],
        "offered_key_shares": " ".join(cell["offered"]["key_shares"] or []),
        "client_hello_bytes": cell["client_hello"]["bytes"], "eap_requests": cell["eap_requests"] or 0,
        "access_requests": radius["requests"] or 0,
        "max_eap_bytes": cell["method"] and max(cell["largest_eap_bytes"].values()),
        "max_radius_bytes": radius["requests"] and max(radius["largest_request_bytes"], radius["largest_reply_bytes"]),
        "radius_without_msg_auth": radius["without_message_authenticator"],
        "outcome": "failure" if cell["failure"] else "success" if cell["method"] else "ServerHello seen",
        "frames": cell["method"] and f"{cell['first_frame']}-{cell['last_frame']}",
        "duration_s": cell["method"] and f"{cell['duration_ms'] / 1000:.6f}"}


@pytest.mark.parametrize("name", PUBLIC)
def test_public_capture(name):
    with shared("captures/public/expected.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["file"] == name]
    result = document("analyze", shared(f"captures/public/{name}"))
    handshakes = [row for row in rows if row["eap_method"] or row["tls_version"]]
    assert rows and len(result["cells"]) == len(handshakes)
    for cell, row in zip(result["cells"], handshakes):
        row["frames"] = row["frames"] if row["eap_method"] else ""
        for column, value in as_tshark_puts_it(cell).items():
            words = [GROUPS.get(word, word) for word in row[column].split() if word != "GREASE"]
            assert ("" if value is None else str(value)) == " ".join(words), column
    others = [row for row in rows if row not in handshakes]
    assert result["capture"]["requests_without_eap"] == sum(int(row["access_requests"]) for row in others)
    assert sum(result["capture"][f"{kind}_without_message_authenticator"] for kind in ("requests", "replies")) == \
        sum(int(row["radius_without_msg_auth"] or 0) for row in rows)
    said = "unopened-frames" if result["capture"]["unopened_frames"] else "no-authentication"
    assert said in finding_ids(result) if not handshakes else "no-authentication" not in finding_ids(result)


@pytest.mark.parametrize("name, round_trips, said", [
    ("rsa2048_x25519.eapol", [6], "X25519"), ("rsa2048_x25519.radius", [6], "X25519"),
    ("mldsa65_hybrid.eapol", [25], "2 EAP fragments"), ("mldsa65_hybrid.radius", [25], "IP fragments"),
    ("mldsa65_full_resumed_full.radius", [25, 6, 25], ""), ("mldsa65_one_frame_lost.eapol", [25], ""),
    ("hrr_silent_downgrade_p256", [25], "offered X25519MLKEM768, but the server selected P-256"),
    ("hwsim_mldsa65_full_pmksa_full", [25, 25], "no EAP before them: 1."),
    ("failed_mldsa87_client_flight_16k_fr321", [17], "client's flight is 19,675 bytes, 3,291 over the 16,384"),
    ("failed_mldsa87_server_truncated_fr321", [20], "16,384 that FreeRADIUS 3.2.1 sends before it silently cuts"),
    ("failed_100_rounds", [100], "that wpa_supplicant 2.10 allows"), ("open5gs_n3_n4_tls", [None], "")])
def test_recorded_capture(name, round_trips, said):
    result = document("analyze", shared(f"captures/lab/{name}.pcap"))
    cells = result["cells"]
    assert [cell["round_trips"] for cell in cells] == round_trips
    assert [cell["negotiated"]["resumed"] for cell in cells] == [n == 6 and "resumed" in name for n in round_trips]
    assert all(cell["completed"] == (not name.startswith("failed")) and cell["gaps"] == [] for cell in cells)
    assert said in " ".join(finding["message"] for finding in result["findings"])
    assert cells[0]["per_attempt"]["retransmissions"] == ("lost" in name)
    assert (3000 < cells[0]["duration_ms"] < 3200) == ("lost" in name)


@pytest.mark.parametrize("name", ["wireshark-wpa2-ft-eap.pcapng", "wireshark-wpa3-suiteb-192.pcapng"])
def test_bytes_and_the_tls_1_2_signature_agree_with_tshark(name):
    path = shared(f"captures/public/{name}")
    cell, = document("analyze", path)["cells"]
    rows = tshark(path, "eap.code", "eap.len", "tls.handshake.type", "tls.handshake.sig_len", where="eap")
    assert cell["bytes_up"] == sum(int(row[1]) for row in rows if row[0] == "2")
    assert cell["bytes_down"] == sum(int(row[1]) for row in rows if row[0] != "2")
    size, = (int(row[3]) for row in rows if "12" in row[2].split(","))
    assert cell["negotiated"]["sig"] == ("ECDSA-P384" if 100 < size <= 104 else f"RSA-{8 * size}")
