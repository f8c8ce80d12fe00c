"""Captures that show a packet twice, one direction only, or a log-in on several hops."""
import struct

import pytest

import captures as c
import tunnels as t
from support import document, shared
from analyses import PACKETS, ROUNDS, WHOLE, analyze, key_fields, findings, only, save, shuffled

EXCHANGES = {"eapol": c.wired(PACKETS), "eapol-to-group": c.wired(PACKETS, group=True), "radius": c.backhaul(PACKETS),
             "radius-ipv6": c.backhaul(PACKETS, hosts=c.IPV6), "fragments": c.backhaul(PACKETS, mtu=600),
             "tcp": c.flat(c.connection(c.flights()[:3] + [c.encrypted(300)]))}


def routed(frame):
    """With other MAC addresses, and one hop older."""
    if t.ethertype(frame) == 0x888E:
        return t.tagged(frame, b"\x81\0\0\7")
    at = 22 if t.ethertype(frame) == 0x0800 else 21
    return c.station(70) + c.station(71) + frame[12:at] + bytes([frame[at] - 1]) + frame[at + 1:]


def cooked(frame, interface):
    return struct.pack(">2sHIHBB8s", frame[12:14], 0, interface, 1, 0, 6, frame[6:12]) + frame[14:]


def spaced(frames, start_us=0, step_us=2000):
    return [(start_us + step_us * index, frame) for index, frame in enumerate(frames)]


def merged(*lists):
    return sorted(c.flat(lists), key=lambda pair: pair[0])


def figures(cell):
    return {name: value for name, value in cell.items() if name not in ("first_frame", "last_frame")}


@pytest.mark.parametrize("name", EXCHANGES)
@pytest.mark.parametrize("change, delay_us", [(bytes, 10), (routed, 10), (routed, 7100), (routed, 400_000),
                                              (lambda frame: t.erspan_2(frame, 0)[0], 300)],
                         ids=["same", "routed", "routed-late", "other-clock", "mirrored"])
def test_frames_seen_twice_change_no_figure(name, change, delay_us):
    frames = EXCHANGES[name]
    once, twice = analyze(spaced(frames)), analyze(merged(spaced(frames), spaced(map(change, frames), delay_us)))
    assert [figures(cell) for cell in twice["cells"]] == [figures(cell) for cell in once["cells"]]
    assert once["cells"][0]["completed"] == 1 and findings(twice).keys() == findings(once).keys()
    assert twice["capture"]["duplicate_frames"] == len(frames)


@pytest.mark.parametrize("name", ["eapol", "radius", "radius-ipv6", "fragments"])
def test_identical_copies_some_milliseconds_apart(name):
    frames = EXCHANGES[name]
    cell = only(merged(spaced(frames, 0, 10_000), spaced(frames, 4000, 10_000)))
    assert (key_fields(cell), cell["per_attempt"]["retransmissions"]) == (WHOLE, 0)


@pytest.mark.parametrize("name", EXCHANGES)
def test_a_bridge_and_its_port_in_a_capture_of_any_interface(name):
    """A frame that comes in is seen on the port first, and one that goes out on the bridge."""
    frames = [(2000 * index + 10 * order, cooked(frame, interface)) for index, frame in enumerate(EXCHANGES[name])
              for order, interface in enumerate((2, 3) if index % 2 else (3, 2))]
    cell = only(frames, kind=c.COOKED_2)
    assert (cell["completed"], cell["gaps"], cell["per_attempt"]["retransmissions"]) == (1, [], 0)


@pytest.mark.parametrize("name", ["eapol", "eapol-to-group", "radius", "radius-ipv6", "tcp"])
@pytest.mark.parametrize("change", [bytes, routed])
def test_a_real_retransmission_counts_once_where_all_is_seen_twice(name, change):
    frames = EXCHANGES[name]
    again = 2 if name.startswith(("eapol", "tcp")) else 0
    frames = spaced(frames[:again + 1]) + spaced(frames[again:], 200_000)
    cell = only(merged(frames, [(time + 20, change(frame)) for time, frame in frames]))
    assert (cell["completed"], cell["per_attempt"]["retransmissions"]) == (1, 1)


def test_a_quick_tcp_retransmission_has_another_ip_id():
    frames = [frame[:18] + struct.pack(">H", 1 + index) + frame[20:]
              for index, frame in enumerate(EXCHANGES["tcp"][:3] + EXCHANGES["tcp"][2:])]
    assert only(spaced(frames, step_us=50))["retransmits"] == 1


@pytest.mark.parametrize("order", [1, -1])
def test_tcp_that_a_card_has_joined_at_one_point(order):
    turns = c.flights()[:3] + [c.encrypted(300)]
    pairs = zip(c.connection(turns, size=9000), (list(map(routed, flight)) for flight in c.connection(turns)))
    cell = only(spaced(c.flat(c.flat(pair[::order]) for pair in pairs), step_us=10))
    assert (cell["completed"], cell["gaps"], cell["retransmits"]) == (1, [], 0)


@pytest.mark.parametrize("name", ["radius", "radius-ipv6", "fragments"])
def test_radius_at_two_points_whose_clocks_are_seconds_apart(name):
    cell = only(spaced(EXCHANGES[name]) + spaced(map(routed, EXCHANGES[name]), 20_000_000))
    assert (key_fields(cell), cell["radius"]["retransmissions"]) == (WHOLE, 0)


@pytest.mark.parametrize("order", [1, -1])
def test_a_datagram_that_is_whole_on_one_interface_and_split_on_another(order):
    pairs = zip(c.datagrams(c.radius(PACKETS), mtu=9000), c.datagrams(c.radius(PACKETS), mtu=600, vlans=[4]))
    cell = only(spaced(c.flat(c.flat(pair[::order]) for pair in pairs), step_us=10))
    assert (key_fields(cell), cell["gaps"], cell["radius"]["retransmissions"]) == (WHOLE, [], 0)


@pytest.mark.parametrize("group", [False, True])
def test_clients_that_are_sent_the_same_bytes_are_not_duplicates(group):
    lists = [c.wired(PACKETS, client, group, vlans=[client]) for client in (1, 2, 3)]
    lists = [[frame.replace(c.AP, c.station(80 + index), 1) for frame in frames] for index, frames in enumerate(lists)]
    result = analyze(spaced(c.flat(zip(*lists)), step_us=10))
    assert ([key_fields(cell) for cell in result["cells"]], result["capture"]["duplicate_frames"]) == ([WHOLE] * 3, 0)


@pytest.mark.parametrize("group", [False, True])
@pytest.mark.parametrize("tagged_up", [False, True])
def test_a_vlan_tag_in_one_direction(group, tagged_up):
    def frames(packets, client):
        return [c.wired([packet], client, group, vlans=[10] * (c.is_up(packet) == tagged_up))[0] for packet in packets]
    both = shuffled([frames(PACKETS, 1), frames(c.conversation(first_id=90), 2)[:-1]], 3) if not group else []
    assert [key_fields(cell) for cell in analyze(frames(PACKETS, 1) + frames(PACKETS, 2))["cells"]] == [WHOLE] * 2
    assert [cell["round_trips"] for cell in analyze(both)["cells"]] == [ROUNDS] * 2 * (not group)
    for start in (3, 4):
        assert only(frames(PACKETS[start:], 1))["completed"] == 1


def one_way(packets, side, up, client=1):
    if side == "eapol":
        return c.wired([packet for packet in packets if c.is_up(packet) == up], client)
    return c.flat(c.datagrams(c.radius(packets, client, first_id=40 * client))[not up::2])


@pytest.mark.parametrize("side", ["eapol", "radius"])
@pytest.mark.parametrize("up", [True, False])
def test_one_direction_is_a_gap_and_nobodys_fault(side, up):
    lists = [one_way(c.conversation(first_id=50 * client), side, up, client) for client in (1, 2, 3)]
    cells = analyze(shuffled(lists, 1))["cells"]
    assert len(cells) == 3
    for cell in cells:
        assert "direction" in cell["gaps"] and cell["round_trips"] is None
        assert (cell["failure"]["id"], cell["failure"]["by"]) == ("incomplete", None) if up else cell["completed"] == 1


def test_a_request_that_is_never_answered_is_not_one_direction():
    request = c.backhaul(PACKETS[:2])
    cell = only(spaced(request * 3, step_us=3_000_000))
    assert (cell["failure"]["id"], cell["gaps"], cell["radius"]["retransmissions"]) == ("timeout", [], 2)


def test_replies_whose_requests_were_only_missed_make_no_cell():
    datagrams = c.datagrams(c.radius(PACKETS))
    for missed in ({0}, {4, 6}):
        assert only(c.flat(frames for at, frames in enumerate(datagrams) if at not in missed))["completed"] == 1


def test_a_capture_that_ends_between_ip_fragments():
    datagrams = c.datagrams(c.radius(PACKETS))
    split = next(index for index, frames in enumerate(datagrams) if len(frames) > 1)
    frames = c.flat(datagrams[:split]) + datagrams[split][:1]
    for some in (spaced(frames), merged(spaced(frames), spaced(map(routed, frames), 10))):
        failure = only(some)["failure"]
        assert (failure["id"], failure["by"]) == ("incomplete", None)


def attributes(packet):
    at = 20
    while at < len(packet):
        yield packet[at], packet[at + 2:at + packet[at + 1]]
        at += packet[at + 1]


def proxied(packet, hop, changes):
    """The packet as it is on that hop, counted from 0. A change gives an attribute's new value, or None to drop it."""
    values = [(kind, changes.get(kind, bytes)(value) if hop else value) for kind, value in attributes(packet)]
    values += [(33, bytes([number])) for number in range(hop)] * (33 not in changes)
    return c.radius_packet(packet[0], packet[1] + 50 * hop, [c.attribute(*pair) for pair in values if pair[1]],
                           packet[4:20] + bytes([hop]))


def path(hops, changes=None, client=1, packets=PACKETS, **options):
    """For each RADIUS packet, its frames on each hop in turn. A hop is the options of c.datagrams."""
    out = []
    for packet in c.radius(packets, client, first_id=20 * client, **options):
        frames = [c.datagrams([proxied(packet, index, changes or {})], **hop)[0] for index, hop in enumerate(hops)]
        out.append(c.flat(frames if packet[0] == 1 else frames[::-1]))
    return out


ONE_HOST = [{"hosts": ("127.0.0.1", "127.0.0.1"), "ports": (40000 + hop, 1812 + 100 * hop)} for hop in range(3)]
MANY_HOSTS = [{"hosts": (f"192.0.2.{hop + 1}", f"192.0.2.{hop + 2}")} for hop in range(3)]
TWO_NETWORKS = [{"hosts": c.IPV4}, {"hosts": c.IPV6}]
CHANGES = {"proxy-state": {}, "nothing-added": {33: None},
           "rewritten": {1: lambda name: name.split(b"@")[0], 24: lambda state: b"proxy" + state,
                         31: lambda station: station.replace(b"-", b":").lower()},
           "station-dropped": {31: lambda _: None, 33: None}}


@pytest.mark.parametrize("hops", [ONE_HOST, MANY_HOSTS, TWO_NETWORKS], ids=["one-host", "many-hosts", "two-networks"])
@pytest.mark.parametrize("changes", CHANGES)
def test_a_log_in_across_proxies_is_one_cell(hops, changes):
    frames = c.flat(path(hops, CHANGES[changes]))
    cell = only(frames)
    assert (key_fields(cell), cell["hops"], cell["gaps"]) == (WHOLE, len(hops), [])
    assert (cell["radius"]["requests"], cell["per_attempt"]["retransmissions"]) == (ROUNDS, 0)
    assert cell["ms"]["total"]["median"] == len(frames) - 1


@pytest.mark.parametrize("names_station", [True, False])
def test_clients_with_one_identity_cross_proxies_at_once(names_station):
    def talk(client):
        hello = c.client_hello()
        return c.conversation(c.flights(2000 + 994 * client, hello=hello[:11] + bytes([client]) + hello[12:]))
    lists = [c.flat(path(MANY_HOSTS, client=n, packets=talk(n), names_station=names_station)) for n in range(1, 6)]
    for seed in range(5):
        cells = analyze(spaced(shuffled(lists, seed)))["cells"]
        assert sorted((cell["flight_bytes"]["server"], cell["completed"], cell["hops"]) for cell in cells) == \
            [(2000 + 994 * n, 1, 3) for n in range(1, 6)]


def test_clients_of_different_access_points_are_no_hops():
    lists = [c.flat(c.datagrams(c.radius(PACKETS, n, names_station=False), hosts=(f"192.0.2.{10 + n}", "192.0.2.2")))
             for n in range(3)]
    assert [(key_fields(cell), cell["hops"]) for cell in analyze(c.flat(zip(*lists)))["cells"]] == [(WHOLE, 1)] * 3


def test_eapol_and_several_hops():
    air, behind = c.wired(PACKETS), path(MANY_HOSTS)
    frames = air[:1] + c.flat([air[2 * at + 1], *behind[2 * at], *behind[2 * at + 1], air[2 * at + 2]]
                              for at in range(ROUNDS))
    cell = only(frames)
    assert (key_fields(cell), cell["hops"], cell["capture_point"]) == (WHOLE, 3, "eapol+radius")
    assert only(air)["hops"] is None


def test_a_capture_may_start_on_any_hop():
    frames = c.flat(path([hop | {"mtu": 9000} for hop in MANY_HOSTS]))
    for start in range(1, 20):
        assert [cell["completed"] for cell in analyze(frames[start:])["cells"]] == [1], start


def test_a_fragment_that_a_later_hop_loses_is_the_cause():
    rounds = path([MANY_HOSTS[0] | {"mtu": 9000}, MANY_HOSTS[1]])
    split = next(index for index, frames in enumerate(rounds) if len(frames) > 2)
    tries = [spaced(rounds[split][:2], 3_000_000 * attempt) for attempt in (1, 2, 3)]
    cell = only(spaced(c.flat(rounds[:split])) + c.flat(tries))
    assert (cell["hops"], cell["failure"]["id"]) == (2, "packet-too-large")
    assert only(c.flat(rounds))["radius"]["ip_fragmented"] > 0


@pytest.mark.parametrize("first, second", [(MANY_HOSTS[0], {"hosts": ("192.0.2.1", "192.0.2.9")}), ONE_HOST[:2]])
def test_a_client_that_turns_to_a_second_server_is_no_proxy(first, second):
    unanswered = spaced(c.backhaul(PACKETS[:2], **first) * 2, step_us=3_000_000)
    frames = c.flat(c.datagrams([proxied(packet, 1, {33: None}) for packet in c.radius(PACKETS)], **second))
    cells = analyze(unanswered + spaced(frames, 9_000_000))["cells"]
    assert [(cell["failure"] and cell["failure"]["id"], cell["hops"]) for cell in cells] == [(None, 1), ("timeout", 1)]


def test_a_proxy_that_turns_to_a_second_server_adds_no_hop():
    rounds = path([MANY_HOSTS[0], {"hosts": ("192.0.2.2", "192.0.2.9")}])
    unanswered = path(MANY_HOSTS[:2])[0]
    cell = only(spaced(unanswered) + spaced(c.flat(rounds)[1:], 2_000_000))
    assert (key_fields(cell), cell["hops"]) == (WHOLE, 2)


def test_a_proxy_that_retransmits_under_a_new_id_adds_no_hop():
    hops = [hop | {"mtu": 9000} for hop in MANY_HOSTS]
    rounds, last = path(hops), proxied(c.radius(PACKETS, first_id=20)[-2], 1, {})
    again = c.radius_packet(1, last[1] + 7, [last[20:]], b"again")
    cell = only(c.flat(rounds[:-1]) + c.datagrams([again], **hops[1])[0] + rounds[-1])
    assert (key_fields(cell), cell["hops"]) == (WHOLE, 3)


def test_a_server_in_a_container_is_seen_before_and_after_address_translation():
    outside, inside = (c.datagrams(c.radius(PACKETS), hosts=hosts) for hosts in (c.IPV4, (c.IPV4[0], "172.17.0.2")))
    cell = only(c.flat(c.flat(pair[::-1] if index % 2 else pair) for index, pair in enumerate(zip(outside, inside))))
    assert (key_fields(cell), cell["hops"], cell["radius"]["retransmissions"]) == (WHOLE, 1, 0)


@pytest.mark.parametrize("skew_us", [-5000, 300, 5000])
def test_two_hops_in_files_of_two_clocks(skew_us):
    for hop, start_us in ((0, 10_000), (1, 10_000 + skew_us)):
        packets = [proxied(packet, hop, {}) for packet in c.radius(PACKETS)]
        save(c.pcap(spaced(c.flat(c.datagrams(packets, **MANY_HOSTS[hop])), start_us)), f"hop{hop}")
    assert [(key_fields(cell), cell["hops"]) for cell in document("analyze", "hop0", "hop1")["cells"]] == [(WHOLE, 2)]


@pytest.mark.parametrize("name, round_trips, hops", [
    ("in-erspan.pcap", 10, 1), ("in-capwap.pcap", 10, 1), ("seen-on-two-interfaces.pcap", 25, None),
    ("tagged-one-way.pcap", 25, None), ("proxies-on-one-host.pcap", 15, 5)])
def test_captures_of_real_daemons(name, round_trips, hops):
    cells = document("analyze", shared(f"cases/analyze/{name}"))["cells"]
    assert [(cell["round_trips"], cell["completed"], cell["per_attempt"]["retransmissions"], cell["hops"])
            for cell in cells] == [(round_trips, 1, 0, hops)]


def test_failures_with_one_cause_make_one_finding():
    lists = [one_way(c.conversation(first_id=50 * client), "radius", True, client) for client in (1, 2, 3)]
    findings = analyze(shuffled(lists, 1))["findings"]
    subjects = [finding["subject"] for finding in findings if finding["id"] == "incomplete"]
    assert len(subjects) == 1 and subjects[0].startswith("3 of 3 authentications, as at frame")
