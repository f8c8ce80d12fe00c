def seeds():
    return [b"20ms", b"1.5 min", b"-3 dB", b"1e3us"]
