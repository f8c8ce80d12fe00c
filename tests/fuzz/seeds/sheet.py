def seeds():
    text = 'time;current;cycles\r\n0,5;"1,25";1.000\r\n'
    return [text.encode(), text.encode("utf-16"), b"# time,power\n1e-3,2.5\n", b"a\tb\n1\t2"]
