"""Faults that operators have reported, each rebuilt as a capture."""
import pytest

import captures as c
from analyses import PACKETS, ROUNDS, WHOLE, analyze, key_fields, findings, only

SIDES = pytest.mark.parametrize("side", [c.wired, c.backhaul])


def of_rounds(count):
    packets = c.conversation(c.flights(server=100 * (count - 3), client=100, group=c.X25519), (1398, 100))
    assert sum(map(c.is_up, packets)) == count
    return packets


@SIDES
def test_an_ack_loop_is_not_a_large_chain(side):
    packets = c.conversation(c.flights()[:2] + [b""] * 90, verdict=None)
    cell = only(side(packets))
    assert cell["round_trips"] == 50 and cell["failure"]["id"] == "too-many-rounds"
    assert cell["failure"]["message"].startswith("An ACK loop, not a large chain")


@SIDES
def test_sixty_rounds_pass_here_but_not_on_an_old_supplicant(side):
    result = analyze(side(of_rounds(60)))
    message = findings(result)["too-many-rounds"]["message"]
    assert result["cells"][0]["completed"] == 1
    assert "wpa_supplicant 2.9" in message and "wpa_supplicant 2.10" not in message


@SIDES
@pytest.mark.parametrize("rounds, verdict, program", [
    (50, None, "wpa_supplicant 2.9"), (100, None, "wpa_supplicant 2.10"), (52, 4, "FreeRADIUS"),
    (50, 4, None), (51, None, None)])
def test_a_round_limit_is_inferred_only_where_it_fits(side, rounds, verdict, program):
    packets = of_rounds(101)[:2 * rounds + 1]
    failure = only(side(packets[:-1] + [c.eap(verdict, rounds)] if verdict else packets))["failure"]
    if program:
        assert failure["id"] == "too-many-rounds" and program in failure["message"].split("inferred")[1]
    else:
        assert failure["id"] == ("rejected" if verdict else "incomplete")


def test_a_large_client_flight_is_blamed_only_when_refused_at_once():
    packets = c.conversation(c.flights(client=20000))
    first = next(i for i, packet in enumerate(packets) if c.is_up(packet) and packet[5] == 0xC0)
    failures = [only(c.backhaul(packets[:end + 1] + [c.eap(4, packets[end][1])]))["failure"]
                for end in (first, first + 4)]
    assert [failure["id"] for failure in failures] == ["flight-too-large", "rejected"]
    assert "20,000 bytes" in failures[0]["message"] and "inferred" in failures[0]["message"]


def test_a_switch_that_fragments_anew():
    cell = only(c.backhaul(c.conversation(c.flights(client=15113), (1001, 994))))
    assert (cell["flight_bytes"]["client"], cell["fragments"]["client"]) == (15113, 16)


@SIDES
def test_an_acknowledgement_without_its_flags(side):
    start = c.conversation([c.client_hello(padding=3500)], verdict=None)[:8]
    wrong, right = (only(side(start + [bytes.fromhex(ack)]))["failure"] for ack in ("010500050d", "010500060d00"))
    assert wrong["id"] == "malformed" and "server" in wrong["message"] and "flags octet is missing" in wrong["message"]
    assert right["id"] == "incomplete"


def test_ip_fragments_out_of_order_are_joined_with_a_warning():
    result = analyze(c.flat(frames[::-1] for frames in c.datagrams(c.radius(PACKETS))))
    assert key_fields(result["cells"][0]) == WHOLE and result["cells"][0]["radius"]["largest_request_bytes"] > 1472
    message = findings(result)["ip-fragmentation"]["message"]
    assert "out of order" in message and "clouds and firewalls drop" in message
    assert "ip-fragmentation" not in findings(analyze(c.backhaul(c.conversation(sizes=(1300, 994)))))


@pytest.mark.parametrize("hosts", [c.IPV4, c.IPV6])
@pytest.mark.parametrize("sizes, name", [((1300, 1555), "Access-Challenge of 1,627"), ((1398, 994), "Access-Request")])
@pytest.mark.parametrize("tries, later", [(1, [(5_000_000, bytes(60))]), (3, [])])
def test_a_lost_ip_fragment_is_the_cause(hosts, sizes, name, tries, later):
    datagrams = c.datagrams(c.radius(c.conversation(sizes=sizes)), hosts=hosts)
    lost = next(i for i, frames in enumerate(datagrams) if len(frames) > 1)
    asked = datagrams[lost - 1] if lost % 2 else []
    failure = only(c.flat(datagrams[:lost - lost % 2]) + (asked + datagrams[lost][:1]) * tries + later)["failure"]
    assert failure["id"] == "packet-too-large" and "lost IP fragment" in failure["message"]
    assert name in failure["message"] and failure["by"] == "path"


def test_framed_mtu_binds_only_the_server():
    result = analyze(c.flat(c.datagrams(c.radius(c.conversation(sizes=(1398, 486)), mtu=500))))
    cell, = result["cells"]
    assert (cell["radius"]["framed_mtu"], cell["largest_eap_bytes"]) == (500, {"client": 1408, "server": 496})
    assert "nothing of the RADIUS path's MTU" in findings(result)["framed-mtu"]["message"]
    assert "framed-mtu" not in findings(analyze(c.backhaul(PACKETS)))


@SIDES
def test_an_empty_request_and_then_silence(side):
    start = c.conversation(c.flights(server=2500)[:3], (2100, 994), c.TTLS, None, first_id=2)
    cell = only(side(start + [bytes.fromhex("0107000a158000000000")]))
    assert (cell["method"], cell["completed"], cell["failure"]["id"]) == ("ttls", 0, "incomplete")
    assert cell["ms"]["total"]["median"] is None and cell["gaps"] == []


@pytest.mark.parametrize("ticket", [0, 1500])
def test_the_success_byte_ends_it_with_and_without_a_ticket(ticket):
    cell = only(c.wired(c.conversation(c.flights(ticket=ticket))))
    assert (cell["completed"], cell["success_byte"], cell["round_trips"]) == (1, True, ROUNDS + (ticket > 0))
    assert only(c.wired(c.conversation(c.flights()[:3] + [c.encrypted(200), b""])))["success_byte"] is False


def test_a_hybrid_hello_costs_a_round_trip_and_passes_the_mtu():
    hello = c.client_hello((c.HYBRID, c.X25519))
    hello = c.client_hello((c.HYBRID, c.X25519), padding=1565 - len(hello))
    result = analyze(c.backhaul(c.conversation(c.flights(client=1000, hello=hello))))
    small = analyze(c.backhaul(c.conversation(c.flights(client=1000, group=c.X25519))))
    cell, = result["cells"]
    assert cell["client_hello"] == {"bytes": 1560, "fragments": 2}
    assert cell["round_trips"] == small["cells"][0]["round_trips"] + 1
    assert cell["radius"]["largest_request_bytes"] > 1472
    assert set(findings(result)) - set(findings(small)) == {"hello-fragmented", "ip-fragmentation"}


def test_requests_without_message_authenticator():
    pap = c.radius_packet(1, 9, [c.attribute(1, b"bob"), c.attribute(2, bytes(16))])
    for packets in ([pap], c.radius(PACKETS, authenticated=False)):
        finding = findings(analyze(c.flat(c.datagrams(packets))))["no-message-authenticator"]
        assert finding["severity"] == "critical" and "BlastRADIUS" in finding["message"]
        assert "without any quantum computer" in finding["message"]
    assert "no-message-authenticator" not in findings(analyze(c.backhaul(PACKETS), snap=200))


def test_offered_and_selected_are_two_answers():
    result = analyze(c.wired(c.conversation(c.flights(group=c.X25519, hello=c.client_hello((c.HYBRID, c.X25519))))))
    cell, = result["cells"]
    assert (cell["offered"]["groups"], cell["negotiated"]["kem"]) == (["X25519MLKEM768", "X25519"], "X25519")
    assert findings(result)["downgrade"]["severity"] == "high"
