from seeds import ROOT


def seeds():
    text = (ROOT / "studies/demo.ini").read_text()
    return [text.encode(), text.encode("utf-16"), b"[a] ; b\r\nsig: 'x # y',\n  z\nsend-root\n"]
