"""Builds files of radsecproxy, iwd, netplan, ifcfg, OpenWrt, ChromeOS, NPS and Cisco IOS for the tests of audit."""
import json
import re
import struct

from audits import PASSWORD, SECRET


def lines(*items, indent=""):
    return "".join(f"{indent}{item}\n" for item in items)


def block(kind, name, *options):
    return f"{kind} {name} {{\n" + lines(*options, indent="\t") + "}\n"


def tls_block(*options, name="default", own="server", trusts="client"):
    return block("tls", name, f"CACertificateFile {trusts}-ca.pem", f"CertificateFile {own}.pem",
                 f"CertificateKeyFile {own}.key", *options)


def radsecproxy(client=("type udp", f"secret {SECRET}"), server=("type udp", f"secret {SECRET}"), tls=None, top=""):
    return (top + ("" if tls is None else tls_block(*tls)) + block("client", "127.0.0.1", *client)
            + block("server", "home", "host 127.0.0.1", *server) + block("realm", "*", "server home"))


def iwd(*settings):
    return lines("[Security]", *settings, "[Settings]", "AutoConnect=true")


def netplan(*auth, management="eap", renderer="networkd", wired=False, passthrough=()):
    settings = ["auth:", *(f"  {line}" for line in [f"key-management: {management}", *auth])]
    if passthrough:
        settings += ["networkmanager:", "  passthrough:", *(f"    {line}" for line in passthrough)]
    device = ["ethernets:", "  eth0:"] if wired else ["wifis:", "  wlan0:", "    access-points:", "      campus:"]
    return ("network:\n" + lines("version: 2", f"renderer: {renderer}", *device, indent="  ")
            + lines(*settings, indent=" " * (6 if wired else 10)))


def ifcfg(*settings, head=("ESSID=campus", "TYPE=Wireless", "KEY_MGMT=WPA-EAP")):
    return lines(*head, *("IEEE_8021X_" + setting for setting in settings))


def uci(**options):
    text = "config wifi-device 'radio0'\n\toption channel '1'\n\nconfig wifi-iface 'staff'\n"
    for name, value in {"ssid": "campus", "encryption": "wpa2", **options}.items():
        text += (lines(*(f"\tlist {name} '{item}'" for item in value)) if isinstance(value, list)
                 else f"\toption {name} '{value}'\n")
    return text


def uci_shown(text):
    """As `uci show` prints it."""
    shown = {}
    for kind, name, value in re.findall(r"(config|option|list) (\S+) ('.*')", text):
        if kind == "config":
            section = "wireless." + value.strip("'")
            shown[section] = [name]
        else:
            shown.setdefault(f"{section}.{name}", []).append(value)
    return lines(*(f"{key}={' '.join(values)}" for key, values in shown.items()))


def onc(ca=None, security="WPA-EAP", **eap):
    network = {"GUID": "1", "Name": "campus", "Type": "WiFi",
               "WiFi": {"SSID": "campus", "Security": security, "EAP": {"Outer": "PEAP", "Password": PASSWORD, **eap}}}
    return json.dumps({"Type": "UnencryptedConfiguration", "NetworkConfigurations": [network],
                       "Certificates": [{"GUID": "ca", "Type": "Authority", "X509": ca}] if ca else []}, indent=1)


def nps_object(name, properties=(), children=""):
    values = "".join(f'<{key} dt:dt="string">{value}</{key}>\n' for key, value in properties)
    return f'<{name} name="{name}"><Children>{children}</Children><Properties>\n{values}</Properties></{name}>\n'


def nps_client(secret=SECRET, required=1, enabled=1):
    return nps_object("Switch", [("Radius_Client_Enabled", enabled), ("Require_Signature", required),
                                 ("Shared_Secret", secret)])


def nps_methods(kinds, eap=(), inner=None, thumbprint=bytes(20)):
    found = [("msNPAuthenticationType2", kind) for kind in kinds]
    found += [("msNPAllowedEapType", struct.pack("<I12x", kind).hex()) for kind in eap]
    if inner:
        peap = struct.pack("<I12x5I20s5I", 25, 56, 2, 56, 1, 20, thumbprint, 1, 1, 16, inner, 0)
        found.append(("msEAPConfiguration", peap.hex()))
    return found


def nps(clients="", profile=None, enabled=1, request_profile=(), remote=None):
    def parent(name, *children):
        return nps_object(name, children="".join(children))

    server = nps_object("Home", [("Authentication_Secret", remote)]) if remote else ""
    service = parent("Microsoft_Internet_Authentication_Service",
                     parent("RadiusProfiles", nps_object("Staff", profile) if profile else ""),
                     parent("NetworkPolicy", nps_object("Staff", [("Policy_Enabled", enabled)])),
                     parent("Proxy_Profiles", nps_object("All", request_profile)),
                     parent("Protocols", parent("Microsoft_Radius_Protocol", parent("Clients", clients))),
                     parent("RADIUS_Server_Groups", parent("Group", parent("Servers", server))))
    return (f'<?xml version="1.0"?>\n<Root xmlns:dt="urn:schemas-microsoft-com:datatypes">\n'
            f"<Children>{service}</Children></Root>\n")


def cisco_trustpoint(name, der):
    digits = der.hex(" ", -4).upper()
    return (f"crypto pki certificate chain {name}\n certificate ca 01\n"
            + lines(*(digits[at:at + 72] for at in range(0, len(digits), 72)), indent="  ") + "  \tquit\n")


# 0822455D0A16 is "cisco", the example that Cisco's manuals give for type 7.
CISCO = f"""Building configuration...

version 17.9
banner motd ^C
radius-server key banner
^C
aaa group server radius SERVERS
 server name NEW
 server-private 192.0.2.4 auth-port 1812 key {SECRET}
aaa server radius dynamic-author
 client 192.0.2.5 server-key 7 0822455D0A16
 client 192.0.2.6 dtls client-tp T server-tp T
dot1x system-auth-control
eap profile UPLINK
 method md5
 method tls
 pki-trustpoint T
interface GigabitEthernet1/0/1
 mab
!
radius-server host 192.0.2.1 auth-port 1812 key 0 {SECRET}
radius server NEW
 address ipv4 192.0.2.2 auth-port 1812 acct-port 1813
 key 6 ZaJ]fGPbYRQAdCSfMHiFAAB
radius server SECURE
 dtls trustpoint server T
wlan staff 1 campus
 security wpa wpa1 ciphers tkip
 no shutdown
"""
