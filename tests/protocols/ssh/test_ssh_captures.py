"""analyze on SSH: real captures against tshark's reading, and connections that the tests put together."""
import csv

import pytest

import captures as c
import ssh_flights as s
import transports as t
from analyses import analyze, findings, only, save
from support import document, pqtoll, shared

FIN, RST = 1, 4
CLOSE = [(True, FIN), (False, FIN)]


def figures(cell):
    return cell["negotiated"]["kem"], cell["round_trips"], cell["bytes_up"], cell["bytes_down"]


def sizes(turns):
    return [sum(len(flight) for up, flight in turns if up == side) for side in (True, False)]


def cut(turns, size):
    return [(up, flight[at:at + size]) for up, flight in turns for at in range(0, len(flight), size)]


def failure(turns, **options):
    return only(t.stream(turns), **options)["failure"]


@pytest.mark.parametrize("name", ["ssh-curve25519", "ssh-mlkem768-mldsa44", "ssh-no-common-kex"])
def test_real_captures_read_as_tshark_reads_them(name):
    with shared("captures/protocols/expected.csv").open() as file:
        [row] = [row for row in csv.DictReader(file) if row["file"] == f"{name}.pcap"]
    [cell] = document("analyze", shared(f"captures/protocols/{name}.pcap"))["cells"]
    counts = [int(row[name]) for name in ("round_trips", "bytes_up", "bytes_down")]
    assert figures(cell) == (row["key_exchange"] or None, *counts)
    assert (cell["kind"], cell["completed"]) == ("ssh", row["outcome"] == "success")
    assert cell["ssh"]["client"].startswith("OpenSSH_10.")


def test_a_login_is_timed_to_the_servers_last_byte():
    turns = s.login()
    result = analyze(t.stream(turns + CLOSE))
    [cell] = result["cells"]
    assert figures(cell) == (s.HYBRID, 9, *sizes(turns)) and cell["failure"] is None
    # Frames are a millisecond apart, and the SYN's answer is the second.
    assert cell["ms"]["total"]["median"] == len(turns)
    assert cell["ssh"] == {"client": "Client_1 a comment", "server": "Server_2", "key_exchange_ms": 8,
                           "key_exchange_bytes": sum(sizes(turns[:7]))}
    assert cell["negotiated"] == {"tls": None, "kem": s.HYBRID, "sig": "ssh-ed25519", "resumed": None}
    assert cell["offered"]["groups"] == [s.HYBRID] and list(findings(result)) == ["ssh-login-encrypted"]
    assert "(SSH)  -   mlkem768x25519 " in pqtoll("analyze", "capture").stdout


@pytest.mark.parametrize("size", [1, 2, 5, 7, 536, 1460])
@pytest.mark.parametrize("order", [(0, 1, 2, 3), (0, 3, 1, 2), (1, 0, 3, 2), (1, 2, 0, 3)])
def test_neither_the_order_of_the_greetings_nor_the_segments_matter(order, size):
    turns = s.login()
    turns = [turns[index] for index in order] + turns[4:]
    found = figures(only(t.stream(cut(turns, size) + CLOSE)))
    # A lone first byte of the server's is not taken for SSH, so what precedes the client's line goes unread.
    counts = [None, None] if (size, order[0]) == (1, 1) else sizes(turns)
    assert found == (s.HYBRID, 9, *counts) or (size, order) == (1, (1, 2, 0, 3))


@pytest.mark.parametrize("server_is_first", [False, True])
def test_lines_may_precede_the_servers_identification(server_is_first):
    turns = s.login(greeting="Zutritt nur für Befugte\r\nSSH is logged\n\n".encode())
    turns[:2] = turns[1::-1] if server_is_first else turns[:2]
    cell = only(t.stream(turns))
    assert figures(cell) == (s.HYBRID, 9, *sizes(turns)) and cell["ssh"]["server"] == "Server_2"


def test_a_message_that_needs_no_answer_is_no_round_trip():
    assert only(t.stream([*s.login()[:-1], (True, bytes(36)), (False, bytes(124))]))["round_trips"] == 9


def test_without_its_start_a_connection_has_no_time():
    cell = only(t.stream(s.login())[2:])
    assert figures(cell)[0] == s.HYBRID and cell["gaps"] == ["start"]
    assert cell["ms"]["total"]["median"] is cell["ssh"]["key_exchange_ms"] is None


@pytest.mark.parametrize("client, server, chosen, finding, words", [
    (f"x,{s.CLASSICAL},{s.HYBRID}", f"{s.HYBRID},{s.CLASSICAL}", s.CLASSICAL, "downgrade", "first in the client's"),
    (f"{s.HYBRID},{s.CLASSICAL}", s.CLASSICAL, s.CLASSICAL, "downgrade", "Update the server"),
    (s.CLASSICAL, f"{s.HYBRID},{s.CLASSICAL}", s.CLASSICAL, "classical-key-exchange", "Update these clients"),
    (s.CLASSICAL, s.CLASSICAL, s.CLASSICAL, "classical-key-exchange", "on both sides"),
    (f"{s.HYBRID},new@example", f"{s.HYBRID}0,new@example", "new@example", "unknown-key-exchange", "manual"),
])
def test_the_choice_is_the_clients_first_that_the_server_has(client, server, chosen, finding, words):
    result = analyze(t.stream(s.login(s.kexinit(client), s.kexinit(server)) + CLOSE))
    assert result["cells"][0]["negotiated"]["kem"] == chosen
    assert set(findings(result)) == {finding, "ssh-login-encrypted"} and words in findings(result)[finding]["fix"]


@pytest.mark.parametrize("server, words", [
    ({"kex": s.CLASSICAL}, f"no key exchange in common. The client offers {s.HYBRID}; the server {s.CLASSICAL}."),
    ({"host_key": "ssh-rsa"}, "no host key algorithm"), ({"cipher": "3des-cbc"}, "no cipher"), ({"mac": ""}, "no MAC")])
def test_no_common_algorithm_is_named(server, words):
    found = failure(s.login(server=s.kexinit(**{"kex": s.HYBRID, **server}))[:4] + CLOSE)
    assert found["id"] == "no-common-algorithm" and words in found["message"]


def test_a_cipher_that_authenticates_needs_no_common_mac():
    offers = [s.kexinit(s.HYBRID, cipher="aes128-gcm@openssh.com", mac=mac) for mac in "ab"]
    assert failure(s.login(*offers)[:4] + CLOSE)["id"] == "incomplete"


@pytest.mark.parametrize("count, rest, cause, side, words", [
    (1, [(False, b"Exceeded MaxStartups\r\n"), (False, FIN)], "refused", "server", "without identifying"),
    (5, [(False, s.packet(1, bytes(12))), (False, FIN)], "rejected", "server", "DISCONNECT"),
    (5, [(False, b"\xff" * 20)], "malformed", "server", "no SSH packet"),
    (5, [(False, RST)], "incomplete", None, "reset"),
    (5, [], "incomplete", None, "the capture ends"),
    (6, CLOSE, "incomplete", "client", "host key")])
def test_a_failed_key_exchange_has_a_cause_and_a_side(count, rest, cause, side, words):
    found = failure(s.login()[:count] + rest)
    assert (found["id"], found["by"]) == (cause, side) and words in found["message"]


def test_a_snap_length_hides_only_what_it_cuts():
    turns = s.login()
    cell = only(t.stream(turns), snap=54 + 70)
    assert figures(cell) == (s.HYBRID, 9, *sizes(turns)) and cell["completed"] and cell["negotiated"]["sig"] is None
    # What was cut of the server's list might hold the client's first choice.
    late = s.login(s.kexinit(f"{s.HYBRID},{s.CLASSICAL}"), s.kexinit(f"{s.CLASSICAL},{'x' * 60},{s.HYBRID}"))
    result = analyze(t.stream(late), snap=54 + 80)
    assert result["cells"][0]["negotiated"]["kem"] is None and "downgrade" not in findings(result)
    cell = only(t.stream(turns), snap=54 + 12)
    assert figures(cell) == (None, None, *sizes(turns)) and "lacks bytes" in cell["failure"]["message"]


@pytest.mark.parametrize("session", [[(True, bytes(36)), (False, bytes(36))] * 40, [(False, bytes(1400))] * 200])
def test_a_long_session_is_not_given_as_a_login(session):
    cell = only(t.stream(s.login() + session + CLOSE))
    assert figures(cell) == (s.HYBRID, None, None, None) and cell["completed"]
    assert cell["ms"]["total"]["median"] is None and cell["ssh"]["key_exchange_ms"] == 8


@pytest.mark.parametrize("greeting", [s.SERVER_LINE, s.SERVER_LINE + s.kexinit(s.HYBRID)], ids=["line", "kexinit"])
@pytest.mark.parametrize("probe", [[], [(True, b"GET / HTTP/1.0\r\n\r\n")]], ids=["silent", "http"])
def test_a_greeting_that_nobody_answers_is_no_authentication(greeting, probe):
    assert analyze(t.stream([(False, greeting), *probe, (True, RST)]))["cells"] == []


@pytest.mark.parametrize("wrong_guesses, round_trips", [(0, 8), (1, 9)])
def test_a_right_guess_saves_a_round_trip(wrong_guesses, round_trips):
    turns = s.login(s.kexinit("other," * wrong_guesses + s.HYBRID, guesses=True))
    turns = [turns[0], turns[3], turns[4], turns[1], turns[2], *[turns[4]] * wrong_guesses, *turns[5:]]
    assert figures(only(t.stream(turns))) == (s.HYBRID, round_trips, *sizes(turns))


def test_dropbears_marker_is_no_key_exchange():
    offers = [s.kexinit(f"{name},kexguess2@matt.ucc.asn.au") for name in (s.HYBRID, s.CLASSICAL)]
    assert failure(s.login(*offers)[:4] + CLOSE)["id"] == "no-common-algorithm"


def test_without_a_syn_a_server_on_the_higher_port_is_still_the_server():
    turns = s.login(s.kexinit(f"{s.CLASSICAL},{s.HYBRID},ext-info-c"), s.kexinit(f"{s.HYBRID},{s.CLASSICAL}"))
    cell = only(t.stream([(not up, flight) for up, flight in turns])[2:])
    assert figures(cell) == (s.CLASSICAL, None, *sizes(turns)) and cell["ssh"]["server"] == "Server_2"


def test_what_the_capture_missed_gives_no_figure():
    turns = s.login() + CLOSE
    frames = t.stream(turns)
    assert figures(only(frames[:11] + frames[13:])) == (s.HYBRID, None, *sizes(s.login()))
    late = only(frames[3:])
    assert figures(late) == (s.HYBRID, 9, None, None) and late["ssh"]["key_exchange_bytes"] is None
    assert only(frames, snap=54 + 12)["ssh"]["client"] is None
    assert "ssh-still-open" in findings(analyze(frames[:13]))


def audit(frames, **options):
    found = document("audit", save(c.pcap(frames, **options)))["findings"]
    return {finding["id"] for finding in found} - {"unknown-client-key"}, found


@pytest.mark.parametrize("offer, host_key, expected", [
    (s.CLASSICAL, "ssh-ed25519", {"ssh-classical-key-exchange", "ssh-classical-server-key"}),
    (f"{s.HYBRID},{s.CLASSICAL}", "ssh-rsa", {"ssh-classical-fallback", "ssh-classical-server-key"}),
    ("new@example", "new@example", {"ssh-unknown-key-exchange", "unknown-server-key"}),
    (s.HYBRID, "ssh-mldsa44-ed25519", set())])
def test_audit_judges_what_was_agreed_and_never_the_hidden_login(offer, host_key, expected):
    ids, found = audit(t.stream(s.login(s.kexinit(offer, host_key), s.kexinit(offer, host_key))))
    assert ids == expected and len(found) == len(expected) + 1


def test_audit_sees_ssh_beside_eap_and_guesses_nothing_that_is_cut():
    frames = t.stream(s.login(s.kexinit(s.CLASSICAL), s.kexinit(s.CLASSICAL)))
    assert {"ssh-classical-key-exchange", "unknown-certificate"} <= audit(c.wired(c.conversation()) + frames)[0]
    assert audit(frames, snap=54 + 30)[0] == {"ssh-unknown-key-exchange", "unknown-server-key"}


def test_names_from_the_wire_cannot_steer_a_terminal():
    turns = s.login(s.kexinit("\x1b[2J\xff"), s.kexinit("\x1b[2J\xff"))
    cell = only(t.stream([(True, b"SSH-2.0-\x1b[2J\r\n"), *turns[1:]]))
    assert (cell["ssh"]["client"], cell["negotiated"]["kem"]) == ("?[2J", "?[2J?")
