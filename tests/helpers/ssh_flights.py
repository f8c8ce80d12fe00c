"""The messages of an SSH connection (RFC 4253), with zeros for keys and for all that is encrypted."""
from captures import vector

HYBRID, CLASSICAL = "mlkem768x25519-sha256", "curve25519-sha256"
CLIENT_LINE, SERVER_LINE = b"SSH-2.0-Client_1 a comment\r\n", b"SSH-2.0-Server_2\r\n"


def packet(kind, body=b""):
    padding = 4 + -(len(body) + 10) % 8
    return vector(bytes([padding, kind]) + body + bytes(padding), 4)


def kexinit(kex, host_key="ssh-ed25519", cipher="aes128-ctr", mac="hmac-sha2-256", guesses=False):
    lists = [kex, host_key, cipher, cipher, mac, mac, "none", "none", "", ""]
    names = b"".join(vector(names.encode("latin-1"), 4) for names in lists)
    return packet(20, bytes(16) + names + bytes([guesses]) + bytes(4))


def login(client=kexinit(f"{HYBRID},ext-info-c"), server=kexinit(HYBRID), greeting=b"", requests=6):
    """Pairs of "is from the client" and bytes. With six requests it takes nine round trips, TCP's included."""
    return [(True, CLIENT_LINE), (False, greeting + SERVER_LINE), (False, server), (True, client),
            (True, packet(30, vector(bytes(1216), 4))), (False, packet(31, bytes(1300)) + packet(21)),
            (True, packet(21)), *[(True, bytes(60)), (False, bytes(44))] * requests, (True, bytes(96))]
