import ssh_flights as s


def seeds():
    turns = s.login(greeting=b"Welcome\r\n")
    sides = [b"".join(flight for up, flight in turns if up == side) for side in (True, False)]
    return [*sides, s.SERVER_LINE + s.kexinit("") + s.packet(1, bytes(12)), b"SSH-1.99-x\n" + s.kexinit("a,,b," * 2000)]
