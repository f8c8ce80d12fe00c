"""Well-formed inputs for the fuzzers to start from: a function for each target, by its name."""
import base64
import gzip
import importlib
import pathlib
import plistlib
import sys

ROOT = pathlib.Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "tests"))
c = importlib.import_module("captures")
audits = importlib.import_module("audits")

FLIGHTS = c.flights(server=300, client=150, group=c.X25519)
PACKETS = c.conversation(FLIGHTS, (120, 120))
RADIO = [c.radio(message, index) for index, message in enumerate(PACKETS)]
TUNNEL = c.ip(b"\x08\x68\x08\x68\0\x40\0\0\x34\xff\0\x30\0\0\0\1\0\0\0\x85\1\0\1\0"
              + c.segment(True, 1, 2)[14:], 17, True)


def capture():
    both = c.wired(PACKETS[:2]) + c.flat(zip(c.backhaul(PACKETS), c.wired(PACKETS[2:])))
    return [c.pcap(c.wired(PACKETS, group=True, vlans=[3])), c.pcapng(RADIO, c.RADIOTAP), c.pcap(both + TUNNEL),
            c.pcap(c.backhaul(PACKETS, mtu=160)), c.pcapng(c.backhaul(PACKETS, hosts=c.IPV6, mtu=180), order=">"),
            c.pcap(c.backhaul(PACKETS, kind=c.COOKED), kind=c.COOKED, snap=110), gzip.compress(c.pcap(both), mtime=0),
            c.pcap(c.flat(flight[::-1] for flight in c.connection(FLIGHTS, size=100)))]


def packet():
    return [RADIO[1], *TUNNEL, c.segment(True, 1, 16, b"x"), *c.backhaul(PACKETS[:2], hosts=c.IPV6, mtu=100)]


def trace():
    air = [bytes([1 | 4 * (not c.is_up(message))]) + c.vector(c.eapol(message), 2) for message in PACKETS]
    behind = [bytes([2 | 4 * (message[0] != 1)]) + c.vector(message, 2) for message in c.radius(PACKETS)]
    return [b"\1" + b"".join(air), b"\2" + b"".join(behind)]


def tls():
    older = b"\2" + c.vector(b"\3\3" + bytes(33) + b"\xc0\x30\0", 3)
    older += b"\x0b\0\0\0\x0c" + c.vector(b"\3\0\x1d\1x\4\1\0\0", 3)
    return FLIGHTS[:2] + [c.record(22, older) + c.record(20, b"\1") + c.record(21, b"\2\x28")]


def der(tag, *parts):
    body = b"".join(parts)
    return bytes([tag]) + (c.vector(body, 1) if len(body) < 128 else b"\x82" + c.vector(body, 2))


def public_key(oid, key):
    return der(0x30, der(0x30, der(6, bytes.fromhex(oid))), der(3, b"\0" + key))


def certificate(issuer, subject):
    algorithm = der(0x30, der(6, bytes.fromhex("2b6570")))
    names = [der(0x30, der(0x31, der(0x30, der(6, b"\x55\4\3"), der(12, name)))) for name in (issuer, subject)]
    validity = der(0x30, der(0x17, b"250101000000Z") * 2)
    signed = der(0x30, der(2, b"\1"), algorithm, names[0], validity, names[1], public_key("2b6570", bytes(32)))
    return der(0x30, signed, algorithm, der(3, bytes(65)))


def chain():
    both = [certificate(b"root", b"root"), certificate(b"root", b"radius.test")]
    pem = b"".join(b"-----BEGIN CERTIFICATE-----\n" + base64.encodebytes(one) + b"-----END CERTIFICATE-----\n"
                   for one in both)
    content = der(0x30, der(2, b"\1"), der(0x31), der(0x30, der(6, bytes.fromhex("2a864886f70d010701"))),
                  der(0xA0, *both), der(0x31))
    return [pem, b"".join(both), der(0x30, der(6, bytes.fromhex("2a864886f70d010702")), der(0xA0, content))]


def provider_keys():
    """Falcon-512, as a public key and as PKCS#8."""
    falcon = "2bce0f030b"
    private = der(0x30, der(2, b"\0"), der(0x30, der(6, bytes.fromhex(falcon))),
                  der(4, der(4, b"\x59" + bytes(1280) + b"\x09" + bytes(896))))
    return [public_key(falcon, b"\x09" + bytes(896)), private]


def ini():
    text = (ROOT / "studies/demo.ini").read_text()
    return [text.encode(), text.encode("utf-16"), b"[a] ; b\r\nsig: 'x # y',\n  z\nsend-root\n"]


def units():
    return [b"20ms", b"1.5 min", b"-3 dB", b"1e3us"]


def mobile():
    tunnel = c.extension(8, c.extension(21, b"\1" + bytes(8)))
    return [b"\x34\xff\0\x09\0\0\0\1\0\0\0\x85\1\0\1\0x",
            b"\x21\x33" + c.vector(bytes(12) + c.extension(19, b"\1") + c.extension(57, b"\2" + bytes(12)) + tunnel, 2)]


def sheet():
    text = 'time;current;cycles\r\n0,5;"1,25";1.000\r\n'
    return [text.encode(), text.encode("utf-16"), b"# time,power\n1e-3,2.5\n", b"a\tb\n1\t2"]


def inner():
    return [b"\0\0\0\x1a\xc0\0\0\x0d\0\0\1\x37x\0\0\0", c.eap(1, 1, b"\x21\x80\3\0\2\0\1")]


def audit():
    ca = certificate(b"root", b"root")
    texts = [
        audits.network("eap=PEAP", 'ssid=P"a\\n"', 'ca_cert="blob://a"', f'phase1="{audits.TLS13_ONLY}"')
        + f"blob-base64-a={{\n{base64.b64encode(ca).decode()}\n}}\n",
        "ssid=a\nwpa=3\nieee8021x=1\neap_server=1\nserver_cert=a\ntls_flags=[SUITEB]\nbss=b\nauth_server_addr=a\n",
        audits.eap_module('ecdh_curve = "${a.b[c].d}:\\\n${..e}"', "cache { enable = yes }", methods=["peap", "md5"])
        + "templates { t { secret = 'a' } }\nclient a {\n$template t\n}\n$INCLUDE a/\n"
        + "server {\nif (a =~ /{/) {\nupdate { a := `b` }\n}\nlisten { tls { ca_file = $ENV{a} } }\n}\n",
        audits.openssl_cnf("x = 'P-256'", "Groups = ?*${c::x}/DEFAULT:-$x", "MinProtocol = TLSv1.2", ".include a"),
        audits.keyfile("eap=ttls;", "phase1-auth-flags=263", "ca-cert=" + ";".join(map(str, ca))),
        audits.wlan_profile(), audits.eap_config(ca)]
    return [text.encode() for text in texts] + [
        audits.mobileconfig(ca, form, PayloadCertificateAnchorUUID=["CA"]) for form in plistlib.PlistFormat] + [ca]


def meter():
    export = 'Title\r\n#time;"power"\r\n0;1,5\r\n0,5;1.234,5\r\n2;-1e-3\r\n'
    return [export.encode(), export.encode("utf-16"),
            b"timestamp voltage_V current_A\n1700000000.1 5 1\n1700000001 5 2",
            b'pqtoll-device,1\nclock_mhz,64\nalgorithm,operation,microseconds,cycles\nX25519,keygen,,"548,873"\n']


def supplicant():
    def challenge(number, eap):
        packet = c.eap(1, number, eap)
        body = bytes([79, 2 + len(packet)]) + packet
        return c.vector(bytes([11, number, 0, 20 + len(body)]) + bytes(16) + body, 2)

    return [bytes([method]) + challenge(1, b"\4") + challenge(2, bytes([kind, 0x20]))
            + challenge(3, bytes([kind]) + b"\xc0\0\0\0\7\x15\3\3")
            + challenge(4, bytes([kind]) + b"\0\0\2\2\x28")
            for method, kind in enumerate([13, 21, 21, 25])]
