"""Runs analyze on frames made or recorded by a test, and extracts parts of its result."""
import contextlib
import pathlib
import random
import socket

import captures as c
from support import document

PACKETS = c.conversation()
ROUNDS = sum(map(c.is_up, PACKETS))
UP = sum(len(packet) for packet in PACKETS if c.is_up(packet))
DOWN = sum(map(len, PACKETS)) - UP


def save(content, name="capture"):
    pathlib.Path(name).write_bytes(content)
    return name


def analyze(frames, *words, **options):
    return document("analyze", save(c.pcap(frames, **options)), *words)


def only(frames, *words, **options):
    cell, = analyze(frames, *words, **options)["cells"]
    return cell


def findings(result):
    return {finding["id"]: finding for finding in result["findings"]}


def key_fields(cell):
    return cell["round_trips"], cell["bytes_up"], cell["negotiated"]["kem"], cell["failure"]


WHOLE = (ROUNDS, UP, "X25519MLKEM768", None)


def shuffled(lists, seed):
    turns = [index for index, items in enumerate(lists) for _ in items]
    random.Random(seed).shuffle(turns)
    sources = [iter(items) for items in lists]
    return [next(sources[index]) for index in turns]


def open_tap(network):
    tap = network.socket(socket.AF_PACKET, socket.SOCK_RAW, socket.htons(0x0800))
    tap.setblocking(False)
    return tap


def read_tap(tap):
    with contextlib.suppress(BlockingIOError):
        while True:
            yield tap.recv(65536)
