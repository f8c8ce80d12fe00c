"""Captures in many files, and compressed ones."""
import json
import os
import pathlib
import random
import resource
import subprocess

import pytest

import captures as c
from support import PQTOLL, document, pqtoll, refusal
from analyses import PACKETS, WHOLE, key_fields, findings, save
from test_capture_points import routed, spaced

COMPRESSORS = ["gzip", "zstd", "xz", "lz4", "bzip2"]
FRAMES = spaced(c.flat(c.flat(c.datagrams(c.radius(PACKETS, client), mtu=900)) for client in (1, 2, 3)))


def packed(content, program, *words):
    return subprocess.run([program, "-c", *words], input=content, capture_output=True, check=True).stdout


def rotate(frames, count, folder="ring", form=c.pcap):
    """Into files of so many frames, whose names are in no order."""
    os.makedirs(folder, exist_ok=True)
    starts = range(0, len(frames), count)
    numbers = random.Random(1).sample(range(len(starts)), len(starts))
    return [save(form(frames[at:at + count]), f"{folder}/eap.pcap{number}") for at, number in zip(starts, numbers)]


def placeless(result):
    return [{name: value for name, value in cell.items() if name not in ("file", "frame_in_file")}
            for cell in result["cells"]]


@pytest.mark.parametrize("count", [1, 7, 40])
def test_rotated_files_read_as_one(count):
    whole, names = document("analyze", save(c.pcap(FRAMES))), rotate(FRAMES, count)
    assert [(key_fields(cell), cell["file"]) for cell in whole["cells"]] == [(WHOLE, None)] * 3
    for words in (["ring"], sorted(names), names[::-1], ["ring", *names]):
        result = document("analyze", *words)
        assert placeless(result) == placeless(whole) and result["capture"] == whole["capture"] | {"files": len(names)}
    for cell in result["cells"]:
        index, number = divmod(cell["first_frame"] - 1, count)
        assert (cell["file"], cell["frame_in_file"]) == (names[index], number + 1)


def test_a_folder_as_a_capturing_host_leaves_it():
    names = rotate(FRAMES, 9, "ring/monday", c.pcapng)
    for name, program in zip(names, COMPRESSORS):
        save(packed(pathlib.Path(name).read_bytes(), program), name)
    save(b"", "ring/newest.pcap")
    save(b"Taken on the second floor.\n", "ring/notes.txt")
    save(c.pcap([]), "ring/quiet.pcap")
    os.symlink("..", "ring/monday/up")
    os.symlink("absent", "ring/latest")
    os.mkfifo("ring/pipe")
    result = pqtoll("analyze", "ring", "--json")
    assert [key_fields(cell) for cell in json.loads(result.stdout)["cells"]] == [WHOLE] * 3
    assert "passed over: 4" in result.stderr
    assert len(document("analyze", *names, "ring/newest.pcap")["cells"]) == 3
    assert "notes.txt is not a pcap" in refusal("analyze", *names, "ring/notes.txt")
    os.mkdir("empty")
    assert "empty holds no pcap" in refusal("analyze", "empty")


def test_standard_input_among_files():
    first, second = rotate(FRAMES, len(FRAMES) // 2 + 1)
    result = subprocess.run([PQTOLL, "analyze", second, "-", "--json"], input=pathlib.Path(first).read_bytes(),
                            capture_output=True)
    assert [key_fields(cell) for cell in json.loads(result.stdout)["cells"]] == [WHOLE] * 3


@pytest.mark.parametrize("change", [bytes, routed])
def test_two_capture_points_that_rotate_apart(change):
    rotate(FRAMES, 11, "near")
    rotate([(time + 3100, change(frame)) for time, frame in FRAMES], 17, "far")
    result = document("analyze", "far", "near")
    assert [(key_fields(cell), cell["radius"]["retransmissions"]) for cell in result["cells"]] == [(WHOLE, 0)] * 3
    assert result["capture"]["duplicate_frames"] == len(FRAMES)


def test_a_file_for_each_direction():
    frames = spaced(c.wired(PACKETS))
    cell, = document("analyze", save(c.pcap(frames[1::2]), "in"), save(c.pcap(frames[::2]), "out"))["cells"]
    assert (key_fields(cell), cell["gaps"]) == (WHOLE, [])


def test_a_retransmission_in_the_next_file_counts():
    frames = c.wired(PACKETS)
    rotate(spaced(frames[:3]) + spaced(frames[2:], 300_000), 3)
    assert [cell["per_attempt"]["retransmissions"] for cell in document("analyze", "ring")["cells"]] == [1]


def test_a_file_that_is_cut_off_is_named_and_the_others_are_read():
    names = rotate(FRAMES, 12)
    os.truncate(names[0], os.path.getsize(names[0]) - 10)
    result = document("analyze", "ring")
    assert [key_fields(cell) for cell in result["cells"]][1:] == [WHOLE] * 2
    assert names[0] in findings(result)["capture-cut-off"]["message"]


def test_thousands_of_files_are_not_open_together():
    frames = spaced(c.many_clients(2000 // len(c.backhaul(PACKETS)) + 1, PACKETS))
    rotate(frames, 1)
    result = document("analyze", "ring", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (32, 32)))
    assert result["capture"]["files"] > 2000 and {key_fields(cell) for cell in result["cells"]} == {WHOLE}


def test_too_many_files_that_overlap_in_time():
    names = [save(c.pcap(FRAMES[:2]), f"{number}.pcap") for number in range(257)]
    assert document("analyze", *names[:256])["capture"]["frames"] == 512
    assert "overlaps in time with 256 other files" in refusal("analyze", *names)


@pytest.mark.parametrize("program", COMPRESSORS)
@pytest.mark.parametrize("form", [c.pcap, c.pcapng])
def test_each_compression_reads_the_same(program, form):
    plain = form(FRAMES)
    expected = document("analyze", save(plain))
    for content in (packed(plain, program), packed(plain[:99], program) + packed(plain[99:], program)):
        assert document("analyze", save(content)) == expected
    piped = subprocess.run([PQTOLL, "analyze", "-", "--json"], input=content, capture_output=True)
    assert json.loads(piped.stdout) == expected
    assert "radius-key-transport" in findings(document("audit", "capture"))


def with_noise(megabytes):
    """Frames that do not compress follow the authentications."""
    noise = random.Random(1)
    return c.pcap(FRAMES + [(10**6, bytes(14) + noise.randbytes(10**4)) for _ in range(int(100 * megabytes))])


@pytest.mark.parametrize("program", COMPRESSORS)
@pytest.mark.parametrize("megabytes, share", [(0, 0.5), (0.3, 0.01), (0.3, 0.9)])
def test_damaged_compressed_data_is_an_error(program, megabytes, share):
    content = bytearray(packed(with_noise(megabytes), program))
    content[int(len(content) * share)] ^= 0x10
    assert "capture is damaged" in refusal("analyze", save(content), "--json")


@pytest.mark.parametrize("program", COMPRESSORS)
def test_a_compressed_file_that_is_cut_off(program):
    content = packed(with_noise(0.5), program, *{"lz4": ["-B4"], "bzip2": ["-1"]}.get(program, []))
    result = document("analyze", save(content[:-20000]))
    assert [key_fields(cell) for cell in result["cells"]] == [WHOLE] * 3 and "capture-cut-off" in findings(result)
    assert "damaged" in refusal("analyze", save(content[:20]))


def test_a_file_that_unpacks_past_the_limit_is_refused():
    """A terabyte of empty frames."""
    zeros = packed(bytes(1 << 24), "zstd")
    content = packed(c.pcap([]), "zstd") + zeros * (1 << 10)
    assert "more than 1,000 times its size" in refusal("analyze", save(packed(content, "xz", "-0") * (1 << 6)))
