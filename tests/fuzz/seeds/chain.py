import base64

import captures as c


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


def pkcs12(certificates):
    """Without a MAC, so that changes reach the bags. The key is encrypted, to no purpose."""
    def pkcs(number):
        return der(6, bytes.fromhex("2a864886f70d01" + number))

    def data(*parts):
        return der(0x30, pkcs("0701"), der(0xA0, der(4, der(0x30, *parts))))
    bags = [der(0x30, pkcs("0c0a0103"), der(0xA0, der(0x30, pkcs("091601"), der(0xA0, der(4, one)))))
            for one in certificates]
    scheme = der(0x30, pkcs("0c0103"), der(0x30, der(4, bytes(8)), der(2, b"\1")))
    key = der(0x30, pkcs("0c0a0102"), der(0xA0, der(0x30, scheme, der(4, bytes(16)))))
    return der(0x30, der(2, b"\3"), data(data(*bags, key)))


def seeds():
    both = [certificate(b"root", b"root"), certificate(b"root", b"radius.test")]
    pem = b"".join(b"-----BEGIN CERTIFICATE-----\n" + base64.encodebytes(one) + b"-----END CERTIFICATE-----\n"
                   for one in both)
    content = der(0x30, der(2, b"\1"), der(0x31), der(0x30, der(6, bytes.fromhex("2a864886f70d010701"))),
                  der(0xA0, *both), der(0x31))
    return [pem, b"".join(both), pkcs12(both),
            der(0x30, der(6, bytes.fromhex("2a864886f70d010702")), der(0xA0, content))]
