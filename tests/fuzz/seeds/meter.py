def seeds():
    export = 'Title\r\n#time;"power"\r\n0;1,5\r\n0,5;1.234,5\r\n2;-1e-3\r\n'
    return [export.encode(), export.encode("utf-16"),
            b"timestamp voltage_V current_A\n1700000000.1 5 1\n1700000001 5 2",
            b'pqtoll-device,1\nclock_mhz,64\nalgorithm,operation,microseconds,cycles\nX25519,keygen,,"548,873"\n']
