"""Makes a change to a file the way that audit prints it. A comment in it must be an instruction that is carried out
here, or a known remark, so that new wording cannot go untested."""
import pathlib
import re

NEW_SECRET = "c41d8e07b9a2f6355e0d7a19c8b4f2e6907a3d5b1c8e4f20"
METHODS = {"eap-md5": "MD5", "password-without-tunnel": "MSCHAPV2|GTC", "classical-password-exchange": "PWD|EKE"}
REMARKS = ["OpenSSL then picks the group", "Or TTLS, if", "In a copy that only the daemon reads", r"From \w+ [\d.]+:",
           "Upgrade to .* first", ".* ignores? this line. Audit their own files", "For a key without a password:"]


def placeholders():
    here = pathlib.Path.cwd()
    return {"/PATH/TO/": "", "YOUR-CA.pem": here / "server-ca.pem", "YOUR.SERVER.NAME": "radius.test",
            "YOUR-CLIENT-CA.pem": here / "client-ca.pem", "YOUR-RADSEC-CA.pem": here / "client-ca.pem",
            "YOUR-CLIENT.pem": here / "client.pem", "YOUR-CLIENT.key": here / "client.key", "YOUR-USER": "alice",
            "NEW-RANDOM-SECRET": NEW_SECRET, "NEW-POOL": "pool", "NEW-HOME-SERVER": "home"}


class Editor:
    """A file and a line in it. The scope is the block or [section] around that line: the number of its first line."""

    def __init__(self, path, line=1):
        self.path, self.at = pathlib.Path(path), max((line or 1) - 1, 0)
        self.lines = self.path.read_text().splitlines()
        self.is_ini = not any(map(self.opens, range(len(self.lines))))
        self.scope = self.around(self.at) if line else -1

    def code(self, number):
        return re.sub(r"(^|\s)#.*", "", self.lines[number]).strip()

    def opens(self, number):
        return self.code(number).endswith("{")

    def end(self, scope):
        """The line that closes it."""
        depth = 1
        for number in range(scope + 1, len(self.lines)):
            depth -= self.code(number).startswith("[" if self.is_ini else "}")
            if depth == 0:
                return number
            depth += self.opens(number)
        return len(self.lines)

    def around(self, number):
        heads = [n for n in range(number + 1) if (self.code(n).startswith("[") if self.is_ini else self.opens(n))]
        return next((head for head in reversed(heads) if self.end(head) >= number), -1)

    def children(self, pattern):
        number, end, found = self.scope + 1, self.end(self.scope), []
        while number < end:
            found += [number] if re.match(pattern, self.code(number)) else []
            number = (self.end(number) if self.opens(number) else number) + 1
        return found

    def find(self, pattern):
        return [number for number in range(len(self.lines)) if re.match(pattern, self.code(number))]

    def enter(self, name):
        """The first section of that name."""
        self.scope = self.find(rf"\[{name}]$|{name}\b[^{{]*{{$")[0]
        return self

    def set(self, *settings):
        for setting in settings:
            known = self.children(re.escape(setting.split("=")[0].strip()) + r"\s*=")
            at = known[0] if known else self.end(self.scope) if self.scope >= 0 or self.is_ini else 0
            for number in reversed(known):
                del self.lines[number]
            self.lines.insert(at, setting)
        return self

    def remove(self, pattern):
        """Gives the lines of the settings and sections that it took out of the scope."""
        taken = []
        for number in reversed(self.children(pattern)):
            last = self.end(number) if self.opens(number) else number
            taken[:0] = self.lines[number:last + 1]
            del self.lines[number:last + 1]
        return taken

    def add(self, *lines):
        end = self.end(self.scope)
        self.lines[end:end] = lines
        return self

    def value(self, name):
        return next((self.code(n).split("=", 1)[1].strip(' "') for n in self.children(rf"{name}\s*=")), "")

    def save(self):
        self.path.write_text("\n".join(self.lines) + "\n")


class Operator:
    """Follows one finding's change, line by line. `first` makes the change of another finding, given its id."""

    def __init__(self, finding, first):
        self.finding, self.values, self.moved = finding, placeholders(), []
        self.pending = finding["change"].split("\n")
        if before := re.match(r"# First .* \(([a-z0-9-]+)\), or", self.pending[0]):
            self.pending.pop(0)
            self.finding = first(before[1])
        self.file = Editor(self.finding["file"], self.finding["line"])

    def follow(self):
        while self.pending:
            line = self.take()
            if line.startswith("#"):
                self.obey(line[2:])
            elif line.startswith("ADDRESS "):
                self.file.lines[self.file.at] = line.replace("ADDRESS", self.file.lines[self.file.at].split()[0])
            else:
                assert "=" in line, line
                self.file.set(line)
        self.file.save()

    def take(self):
        line = self.pending.pop(0)
        for name, value in self.values.items():
            line = line.replace(name, str(value))
        assert not re.search(r"YOUR|NEW-|\{}", line), line
        return line

    def take_block(self):
        block = []
        while self.pending and not self.pending[0].startswith("#"):
            block.append(self.take())
        return block

    def obey(self, sentence):
        for pattern, action in INSTRUCTIONS:
            if match := re.match(pattern, sentence):
                return action(self, *match.groups())
        assert any(re.match(remark, sentence) for remark in REMARKS), f"no test knows how to follow: {sentence}"

    def remove_section(self):
        file = self.file
        del file.lines[file.scope:file.end(file.scope) + 1]

    def remove_settings(self, *names):
        self.file.remove("(" + "|".join(names) + r")\w*\s*=")

    def enter(self, name):
        if self.file.find(rf"\[{name}]$|{name}\b[^{{]*{{$"):
            self.file.enter(name)
        else:
            self.take_block()

    def enter_parent(self):
        self.file.scope = self.file.around(self.file.scope - 1)

    def enter_child(self, name):
        self.file.scope = self.file.children(name + r" *\{")[0]

    def replace_default(self):
        default = self.file.enter("eap").value("default_eap_type")
        if default and self.file.children(rf"{default}\b"):
            self.take_block()

    def choose_inner_default(self):
        if not self.file.enter("eap").children("mschapv2"):
            self.values["= mschapv2"] = "= gtc"

    def move_inner_methods(self):
        methods, block = self.file.enter("eap").remove(r"(gtc|mschapv2) *\{"), self.take_block()
        after = self.file.end(self.file.scope) + 1
        self.file.lines[after:after] = [*block[:-1], *methods, block[-1]]

    def call_inner_instance(self):
        name = self.file.enter("peap").value("virtual_server")
        site = self.file
        if not site.find(f"server {name} "):
            site = Editor(self.file.path.parent.parent / "sites-enabled" / name)
        site.enter(f"server {name}")
        for number in site.find(r"eap( *\{)?$"):
            if site.scope < number < site.end(site.scope):
                site.lines[number] = site.lines[number].replace("eap", "inner-eap")
        site.save()

    def empty_realm(self):
        host, _, port = self.file.value("authhost").partition(":")
        self.values |= {"AUTHHOST-ADDRESS": host, "AUTHHOST-PORT": port, "THE-SECRET": self.file.value("secret")}
        self.remove_settings("authhost", "secret")

    def insert_before(self):
        self.file.lines[self.file.scope:self.file.scope] = self.take_block()

    def append(self):
        self.file.lines += self.take_block()

    def enter_main_section(self):
        self.file.scope = -1
        self.file.enter(self.file.value("openssl_conf"))

    def leave_block(self):
        self.file.scope = -1

    def unless_eap(self):
        if "EAP" in self.file.value("wpa_key_mgmt"):
            self.take_block()

    def take_method_out(self):
        identity, methods, *rest = self.file.lines[self.file.at].split()
        left = [name for name in methods.split(",") if not re.fullmatch(METHODS[self.finding["id"]], name)]
        other = self.take_block()
        self.file.lines[self.file.at] = " ".join([identity, ",".join(left), *rest] if left else [identity, *other])

    def replace_tunnels(self):
        other = self.take()
        self.file.lines = [re.sub("PEAP|TTLS|FAST|TEAP", other, line) for line in self.file.lines if "[2]" not in line]

    def set_in_phase1(self, name, value):
        self.file.set('phase1="%s"' % re.sub(rf"{name}=\d", f"{name}={value}", self.file.value("phase1")))

    def leave_wifi_leap(self):
        if self.file.find(r"\[wifi-security]"):
            self.file.enter("wifi-security").set("key-mgmt=wpa-eap").remove("auth-alg")
        self.file.lines += [] if self.file.find(r"\[802-1x]") else ["[802-1x]"]
        self.file.enter("802-1x")


INSTRUCTIONS = [
    (r"Remove this section\.$", Operator.remove_section),
    (r"Remove (?:any )?([\w-]+)(?: with public CAs)?\.$", Operator.remove_settings),
    (r"Remove (\w+) and (?:any line that starts with )?(\w+)\.$", Operator.remove_settings),
    (r"In eap, if its default is a method that you took out", Operator.replace_default),
    (r"In (cache|peap|ttls)(?:, whose default is md5)?:$", Operator.enter),
    (r"If eap has no mschapv2 section, write gtc for mschapv2 below\.$", Operator.choose_inner_default),
    (r"In the home_server, or [\d.]+ hangs too:$", Operator.enter_parent),
    (r"In its (tls) section:$", Operator.enter_child),
    (r"Move the gtc and mschapv2 sections out of eap, into a new section after it:$", Operator.move_inner_methods),
    (r"In the tunnels' virtual server .* call inner-eap wherever eap is called\.$", Operator.call_inner_instance),
    (r"Remove authhost and secret from the realm, which then needs:$", Operator.empty_realm),
    (r"Before the realm:$", Operator.insert_before),
    (r"In the section that openssl_conf names:$", Operator.enter_main_section),
    (r"At the end:$", Operator.append),
    (r"Outside any block:$", Operator.leave_block),
    (r"Unless wpa_key_mgmt already names a kind of EAP:$", Operator.unless_eap),
    (r"Take this method out of the line\. If no other is left, end the line after", Operator.take_method_out),
    (r"Remove the lines that end in \[2]\. In the others, replace PEAP, TTLS, FAST and TEAP", Operator.replace_tunnels),
    (r"In phase1, set (\w+)=(\d)\.$", Operator.set_in_phase1),
    (r"In \[802-1x]\. On Wi-Fi, also remove auth-alg and set key-mgmt=wpa-eap\.$", Operator.leave_wifi_leap),
]
