"""Runs a command beside a small UPF at 127.0.0.7, with 10.45.0.1 beyond it. Start it in a network namespace of its own.

Usage: upf.py serve|reject|silent COMMAND...
"""
import array
import fcntl
import select
import socket
import struct
import subprocess
import sys

ADDRESS = socket.inet_aton("127.0.0.7")
MAC = bytes.fromhex("020000000009")
UPLINK_TEID, SEID = 0x3b1, 0x1122334455667788


def element(kind, value):
    return struct.pack("!HH", kind, len(value)) + value


def elements(data):
    """The information elements by type, including those nested in rules."""
    found = {}
    while data:
        kind, size = struct.unpack("!HH", data[:4])
        found |= elements(data[4:4 + size]) if kind in (1, 2, 3, 4) else {kind: data[4:4 + size]}
        data = data[4 + size:]
    return found


def message(kind, seid, sequence, body):
    return struct.pack("!BBH", 0x21 if seid else 0x20, kind, len(seid) + 4 + len(body)) + seid + sequence + body


def bound(port):
    udp = socket.socket(type=socket.SOCK_DGRAM)
    udp.bind(("127.0.0.7", port))
    return udp


def open_n6():
    subprocess.run(["ip", "-batch", "-"], text=True, check=True, input=f"""link set lo up
        link add data address {MAC.hex(":")} type veth peer name n6
        address add 10.45.0.1/16 dev data
        link set data arp off up
        link set n6 up""")
    n6 = socket.socket(socket.AF_PACKET, socket.SOCK_RAW)
    no_checksum_offload = array.array("I", [0x17, 0])
    fcntl.ioctl(n6, 0x8946, struct.pack("16sP16x", b"data", no_checksum_offload.buffer_info()[0]))
    n6.bind(("n6", 0x0800))
    return n6


def main(mode, *command):
    n6, n4, n3 = open_n6(), bound(8805), bound(2152)
    node, recovery = element(60, b"\0" + ADDRESS), element(96, bytes.fromhex("eed8ab77"))
    gnb = teid = smf_seid = None
    child = subprocess.Popen(command)
    while child.poll() is None:
        ready = select.select([n4, n3, n6], [], [], 0.02)[0]
        if n4 in ready:
            data, smf = n4.recvfrom(4096)
            start = 12 if data[0] & 1 else 4
            sequence, asked = data[start:start + 4], elements(data[start + 4:])
            cause = element(19, b"\x49" if mode == "reject" and data[1] == 50 else b"\1")
            if data[1] == 5 and mode != "silent":
                n4.sendto(message(6, b"", sequence, node + cause + recovery), smf)
                n4.sendto(message(1, b"", b"\0\0\7\0", recovery), smf)
            elif data[1] == 50:
                smf_seid, teid, gnb = asked[57][1:9], asked[84][2:6], (socket.inet_ntoa(asked[84][6:10]), 2152)
                created = element(56, b"\0\1") + element(21, struct.pack("!BI", 1, UPLINK_TEID) + ADDRESS)
                own = element(57, struct.pack("!BQ", 2, SEID) + ADDRESS)
                n4.sendto(message(51, smf_seid, sequence, node + cause + own + element(8, created)), smf)
            elif data[1] == 54:
                n4.sendto(message(55, smf_seid, sequence, cause), smf)
        if n3 in ready:
            data = n3.recv(4096)
            if data[1] == 255 and data[4:8] == struct.pack("!I", UPLINK_TEID):
                n6.send(MAC + MAC + b"\x08\0" + data[16:])
                if data[16 + 33] == 0x02:
                    n3.sendto(bytes.fromhex("3201000400000000 002a 0000"), gnb)
        if n6 in ready:
            packet = n6.recv(4096)[14:]
            n3.sendto(struct.pack("!BBH", 0x30, 255, len(packet)) + teid + packet, gnb)
    return child.returncode


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
