from seeds.chain import der, public_key


def seeds():
    """Falcon-512, as a public key and as PKCS#8."""
    falcon = "2bce0f030b"
    private = der(0x30, der(2, b"\0"), der(0x30, der(6, bytes.fromhex(falcon))),
                  der(4, der(4, b"\x59" + bytes(1280) + b"\x09" + bytes(896))))
    return [public_key(falcon, b"\x09" + bytes(896)), private]
