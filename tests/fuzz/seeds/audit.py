import base64
import plistlib

import audits
from seeds.chain import certificate


def seeds():
    ca = certificate(b"root", b"root")
    texts = [
        audits.network("eap=PEAP", 'ssid=P"a\\n"', 'ca_cert="blob://a"', f'phase1="{audits.TLS13_ONLY}"')
        + f"blob-base64-a={{\n{base64.b64encode(ca).decode()}\n}}\n",
        "ssid=a\nwpa=3\nieee8021x=1\neap_server=1\nserver_cert=a\ntls_flags=[SUITEB]\nbss=b\nauth_server_addr=a\n",
        audits.eap_module('ecdh_curve = "${a.b[c].d}:\\\n${..e}"', "cache { enable = yes }", methods=["peap", "md5"])
        + "templates { t { secret = 'a' } }\nclient a {\n$template t\n}\n$INCLUDE a/\n"
        + "server {\nif (a =~ /{/) {\nupdate { a := `b` }\n}\nlisten { tls { ca_file = $ENV{a} } }\n}\n",
        audits.openssl_cnf("x = 'P-256'", "Groups = ?*${c::x}/DEFAULT:-$x", "MinProtocol = TLSv1.2", ".include a"),
        "config_diagnostics = 1\n" + audits.openssl_cnf(
            "Protocol = -ALL,TLSv1.3", "CipherString = SUITEB128", "SignatureAlgorithms = ?mldsa44:RSA+SHA256", "[a]",
            "providers = p", "[p]", "oqsprovider = o", "[o]", "activate = 1", "module = a.so"),
        audits.eap_module("tls_max_version = 1.3", "sigalgs_list = ed25519", methods=["teap", "gtc"])
        + "client a {\nsecret = $VALUE{a}$FILE{b}\n}\nserver {\nif (&EAP-Type == GTC)\nreject\n}\neap\n}\n",
        audits.keyfile("eap=ttls;", "phase1-auth-flags=263", "ca-cert=" + ";".join(map(str, ca))),
        audits.wlan_profile(), audits.eap_config(ca)]
    return [text.encode() for text in texts] + [
        audits.mobileconfig(ca, form, PayloadCertificateAnchorUUID=["CA"]) for form in plistlib.PlistFormat] + [ca]
