"""A flaw of the capture is nobody's failure, and neither doubles nor hides a log-in."""
import struct

import pytest

import captures as c
from support import document, pqtoll
from analyses import PACKETS, ROUNDS, WHOLE, analyze, key_fields, findings, only, save
from test_capture_points import EXCHANGES, figures, merged, one_way, spaced

ALERT, FINISHED = c.encrypted(5 + 19), c.encrypted(5 + 69)
CLIENT_REFUSES = c.conversation([c.client_hello(padding=200), c.flights()[1], ALERT], method=c.PEAP, verdict=4)


def cause(cell):
    return cell["failure"] and (cell["failure"]["id"], cell["failure"]["by"])


def without(items, *indexes):
    return [item for index, item in enumerate(items) if index not in indexes]


def two_files(first, second):
    return document("analyze", save(c.pcap(first), "first"), save(c.pcap(second), "second"))["cells"]


@pytest.mark.parametrize("name, delay_us", [*((name, 20_000) for name in EXCHANGES), ("eapol-to-group", 5_000),
                                            ("radius", 80_000), ("fragments", 80_000), ("radius-ipv6", 600_000)])
def test_identical_copies_that_lag_by_several_round_trips(name, delay_us):
    frames = spaced(EXCHANGES[name], 1_000_000)
    copies = spaced(EXCHANGES[name], 1_000_000 + delay_us)
    assert figures(only(merged(frames, copies))) == figures(only(frames))


def test_a_log_in_that_is_played_again_leaves_no_unfinished_cell():
    frames = EXCHANGES["radius"]
    assert [cell["completed"] for cell in analyze(spaced(frames) + spaced(frames, 10_000_000))["cells"]] == [1, 1]


@pytest.mark.parametrize("delay_us", [150, 4_000], ids=["fast", "tail-loss-probe"])
def test_a_quick_tcp_retransmission_without_an_ip_id(delay_us):
    frames = EXCHANGES["tcp"]
    result = analyze(spaced(frames[:6], step_us=50) + spaced(frames[5:], 250 + delay_us, 50))
    assert (result["cells"][0]["retransmits"], result["capture"]["duplicate_frames"]) == (1, 0)


def test_radio_retries_within_a_millisecond():
    frames = [c.radio(packet, index, retry=retry) for index, packet in enumerate(PACKETS)
              for retry in [False] + [True, True] * (index == 5)]
    cell = only(spaced(frames, step_us=200), kind=c.RADIOTAP)
    assert (cell["per_attempt"]["link_retries"], key_fields(cell)) == (2, WHOLE)


def both_sides(packets, skew_us, start_us=5_000_000):
    return (spaced(c.wired(packets), start_us),
            [(start_us + 2_500 + 2_000 * index + skew_us, frame)
             for index, frames in enumerate(c.datagrams(c.radius(packets))) for frame in frames])


@pytest.mark.parametrize("skew_us", [-3_000_000, -9_000, -1_000, 5_000, 3_000_000])
@pytest.mark.parametrize("packets, expected", [(PACKETS, None), (CLIENT_REFUSES, ("tls-alert", "client"))])
def test_eapol_and_radius_from_two_clocks_are_one_cell(packets, expected, skew_us):
    assert [cause(cell) for cell in two_files(*both_sides(packets, skew_us))] == [expected]


def test_a_capture_of_both_sides_may_start_at_any_frame():
    frames = merged(*both_sides(PACKETS, -400))
    for first in range(1, len(frames) - 6):
        assert [cell["completed"] for cell in analyze(frames[first:])["cells"]] == [1], first


def test_a_clients_two_log_ins_stay_two_where_each_is_seen_on_one_side():
    air, _ = both_sides(PACKETS, 0)
    _, backhaul = both_sides(c.conversation(first_id=90), 1_000_000)
    assert [cell["round_trips"] for cell in two_files(air, backhaul)] == [ROUNDS, ROUNDS]


@pytest.mark.parametrize("count", [1, 2])
def test_a_missed_packet_never_moves_the_blame(count):
    packets = c.datagrams(c.radius(CLIENT_REFUSES))
    for first in range(len(packets) - count):
        for cell in analyze(c.flat(without(packets, *range(first, first + count))))["cells"]:
            assert cause(cell) in [("tls-alert", "client"), ("rejected", None), ("incomplete", None)], first


@pytest.mark.parametrize("frames", [c.backhaul(CLIENT_REFUSES)[-4:], one_way(CLIENT_REFUSES, "radius", up=False),
                                    one_way(c.conversation([], verdict=None) + [c.eap(2, 2, b"\3\4"), c.eap(4, 2)],
                                            "radius", up=False)], ids=["late-start", "replies", "replies-to-a-nak"])
def test_a_reject_whose_cause_was_not_captured_blames_no_side(frames):
    assert cause(only(frames)) == ("rejected", None)


def test_a_reject_after_the_clients_certificate_is_the_servers_despite_a_gap():
    frames = c.backhaul(c.conversation(c.flights()[:3], verdict=4))
    assert cause(only(frames[4:])) == ("rejected", "server")


def message(kind, body):
    return c.record(22, bytes([kind]) + c.vector(body, 3))


def closed(turns):
    """The frames of a connection, and the client's FIN."""
    end = 2**32 - 500 + sum(map(len, turns[::2]))
    return c.flat(c.connection(turns)) + [c.segment(True, end, 0x11)]


def test_a_missed_segment_of_tls_1_2_does_not_make_close_notify_a_failure():
    finish, close_notify = c.record(20, b"\1") + c.record(22, b"\x5a" * 40), c.record(21, b"\x5a" * 26)
    hello = message(2, b"\3\3" + bytes(32) + b"\0\xc0\x30\0") + message(11, c.vector(c.vector(bytes(1500), 3), 3))
    frames = closed([c.client_hello((c.X25519,)), hello + message(14, b""), message(16, bytes(33)) + finish, finish,
                     c.encrypted(60), c.encrypted(60), close_notify, close_notify])
    assert cause(only(frames)) is None
    for missed in range(2, len(frames)):
        assert cause(only(without(frames, missed))) in [None, ("incomplete", None)], missed


def test_a_connection_whose_client_hello_was_missed_keeps_its_cell():
    cell = only(without(EXCHANGES["tcp"], 2))
    assert (cell["negotiated"]["kem"], cell["gaps"]) == ("X25519MLKEM768", ["content"])


@pytest.mark.parametrize("client, expected", [(FINISHED, None), (c.encrypted(900) + FINISHED, ("tls-alert", "server"))])
def test_a_server_without_tickets_may_first_send_close_notify(client, expected):
    assert cause(only(closed([*c.flights()[:2], client + c.encrypted(80), ALERT]))) == expected


@pytest.mark.parametrize("header", [b"\x08\0\0\0\0\0\5\0", b"\1\0\0\1\1"], ids=["vxlan", "tzsp"])
def test_a_mirror_on_another_port(header):
    bodies = [header + frame for frame in EXCHANGES["radius"]]
    frames = [c.ip(struct.pack(">4H", 50000, 4799, 8 + len(body), 0) + body, 17, True, number=index + 1)
              for index, body in enumerate(bodies)]
    assert key_fields(only(c.flat(frames))) == WHOLE


def test_the_headline_tells_a_missing_verdict_from_a_failure():
    frames = c.wired(PACKETS[:-3]) + c.wired(CLIENT_REFUSES, client=2)
    text = pqtoll("analyze", save(c.pcap(frames))).stdout
    assert "0 of 2 authentications completed" in text
    assert "For 1 of the rest, the capture shows neither success nor failure." in text


def test_advice_on_a_classical_key_exchange_names_the_side_and_fits_the_protocol():
    turns = c.flights(group=c.X25519)
    eap = findings(analyze(c.backhaul(c.conversation(turns))))["classical-key-exchange"]["fix"]
    tcp = findings(analyze(closed(turns[:3] + [c.encrypted(300)])))["classical-key-exchange"]["fix"]
    assert eap.startswith("These clients offer no post-quantum group") and "FreeRADIUS" in eap
    assert tcp.startswith("These clients offer no post-quantum group") and "FreeRADIUS" not in tcp


def test_the_models_log_ins_are_no_copies_of_each_other():
    document("wifi", "--engine", "model", "--sig", "RSA-2048", "--kem", "X25519", "--runs", 6, "--pcap", "model.pcap")
    result = document("analyze", "model.pcap")
    assert [(cell["completed"], cell["gaps"], cell["hops"]) for cell in result["cells"]] == [(1, [], 1)] * 6
    assert result["capture"]["duplicate_frames"] == 0


def behind_a_proxy(packets, near, far):
    """So many RADIUS packets on each of two hops, and then the first hop's last request again."""
    first = c.datagrams(c.radius(packets), hosts=("192.0.2.1", "192.0.2.2"))[:near]
    second = c.datagrams(c.radius(packets, first_id=77), hosts=("192.0.2.2", "192.0.2.3"))[:far]
    return merged(*([(4000 * (index // 2) + offsets[index % 2], frame) for index, frames in enumerate(hop)
                     for frame in frames] for hop, offsets in ((first, (0, 3000)), (second, (1000, 2000)))),
                  [(3_000_000, frame) for frame in first[-1]])


@pytest.mark.parametrize("sizes, near, far, expected", [
    ((1000, 1000), 7, 7, ("timeout", "server")), ((1000, 1000), 5, 4, ("timeout", "path")),
    ((1000, 1000), 5, 6, ("timeout", "path")), ((1000, 1500), 5, 6, ("packet-too-large", "path")),
    ((1500, 1000), 3, 2, ("packet-too-large", "path"))])
def test_later_hops_show_where_a_packet_was_lost(sizes, near, far, expected):
    packets = c.conversation(c.flights(hello=c.client_hello(padding=400)), sizes)
    cell = only(behind_a_proxy(packets, near, far))
    assert (cause(cell), cell["hops"]) == (expected, 2)
