/* The RADIUS and 802.1X commands of Cisco IOS and IOS XE: switches, autonomous access points and Catalyst 9800. */
#include "base/names.h"
#include "config/cisco/syntax.h"

typedef struct {
    ConfigFacts *facts;
    const Setting *root;
    const Setting *shared_key;  /* radius-server key, for the servers that have none */
    guint servers;              /* over any transport */
    guint plain_servers;        /* without TLS or DTLS */
    const Setting *without_eap; /* a command that makes the device send RADIUS requests without EAP */
} Device;

static const char *const ciphers[][2] = {{"aes", "CCMP"},     {"aes-ccm", "CCMP"},     {"ccmp256", "CCMP-256"},
                                         {"gcmp128", "GCMP"}, {"gcmp256", "GCMP-256"}, {"tkip", "TKIP"},
                                         {"wep", "WEP"},      {"wep40", "WEP"},        {"wep128", "WEP"},
                                         {"ckip", "WEP"},     {"cmic", "WEP"},         {"ckip-cmic", "WEP"}};

/* Its name is only the first word of `rest`, since a key may follow. `format` names the kind of command. */
static Location location_named(const Setting *command, const char *format, const char *rest)
{
    g_autofree char *name = g_strndup(rest, strcspn(rest, " "));
    return (Location){format, command->where.file, command->where.line, *name ? g_intern_string(name) : NULL};
}

/* What follows a word that is not the command's first; NULL where there is none. */
static const char *after_word(const Setting *command, const char *word)
{
    g_autofree char *spaced = g_strdup_printf(" %s ", word), *lower = g_ascii_strdown(command->name, -1);
    const char *found = strstr(lower, spaced);
    return found ? command->name + (found - lower) + strlen(spaced) : NULL;
}

static void describe_key(Device *device, Location where, const char *text)
{
    g_autofree char *key = text ? cisco_decode_key(text) : NULL;
    where.part = "radius";
    if (text && g_str_has_prefix(text, "6 "))
        facts_add(device->facts, FACT_UNKNOWN_SETTING, where, "A key of type 6 is encrypted with the master key.");
    else
        facts_add_radius(device->facts, where, key);
}

/* The shared key is described on its own line. */
static void describe_plain_server(Device *device, Location where, const char *key)
{
    device->servers++;
    device->plain_servers++;
    if (key || !device->shared_key)
        describe_key(device, where, key);
}

/* A chain is "certificate [ca] SERIAL", lines of DER in hexadecimal, and "quit", for each certificate. */
static void describe_trustpoint(Device *device, Location where, const char *name, gboolean is_ca)
{
    g_autofree char *opener = g_strdup_printf("crypto pki certificate chain %.*s", (int)strcspn(name, " "), name);
    const Setting *chain = tree_section(device->root, opener);
    g_autoptr(GByteArray) der = g_byte_array_new();
    gboolean is_wanted = FALSE, is_found = FALSE;
    for (const Setting *line = tree_first(chain); line; line = line->next) {
        if (cisco_after(line, "certificate")) {
            is_wanted = is_ca ? cisco_after(line, "certificate ca") != NULL : !cisco_after(line, "certificate ca");
            g_byte_array_set_size(der, 0);
        } else if (cisco_after(line, "quit") && is_wanted && der->len) {
            g_autoptr(GBytes) bytes = g_bytes_new(der->data, der->len);
            certificates_add(device->facts, where, is_ca ? USE_SERVER_CA : USE_CLIENT, bytes, "the trustpoint");
            is_found = TRUE;
        } else {
            for (const char *at = line->name; g_ascii_isxdigit(at[0]) && g_ascii_isxdigit(at[1]);
                 at += 2 + (at[2] == ' '))
                g_byte_array_append(der, &(guint8){g_ascii_xdigit_value(at[0]) * 16 + g_ascii_xdigit_value(at[1])}, 1);
        }
    }
    if (!is_found)
        facts_add(device->facts, FACT_UNKNOWN_CERTIFICATE, where, "A trustpoint's certificate is not in the file.");
}

/* DTLS is of version 1.2 at most. For TLS, the release picks. */
static void describe_radsec(Device *device, Location where, gboolean is_dtls, const char *own, const char *trusted)
{
    where.part = "radius";
    TlsEndpoint endpoint = endpoint_new(where);
    endpoint.is_radsec = TRUE;
    endpoint.versions = is_dtls ? VERSION_1_2 : 0;
    endpoint.no_tls13 = is_dtls ? "DTLS ends at version 1.2 here." : NULL;
    endpoint_add(device->facts, &endpoint);
    facts_add(device->facts, FACT_RADSEC, where, NULL);
    describe_trustpoint(device, where, own ? own : "", FALSE);
    describe_trustpoint(device, where, trusted ? trusted : "", TRUE);
}

static const char *value_of(const Setting *mode, const char *words)
{
    return cisco_after(cisco_find(mode, words), words);
}

static void describe_server(Device *device, const Setting *server, const char *name)
{
    const Setting *dtls = cisco_find(server, "dtls");
    if (!dtls && !cisco_find(server, "tls")) {
        const char *words = cisco_find(server, "pac key") ? "pac key" : "key";
        const Setting *key = cisco_find(server, words);
        describe_plain_server(device, location_named(key ? key : server, *words == 'p' ? "cisco-pac" : "cisco", name),
                              cisco_after(key, words));
        return;
    }
    Location where = location_named(server, dtls ? "cisco-dtls" : "cisco-tls", name);
    where.part = "radius";
    device->servers++;
    describe_radsec(device, where, dtls != NULL,
                    value_of(server, dtls ? "dtls trustpoint client" : "tls trustpoint client"),
                    value_of(server, dtls ? "dtls trustpoint server" : "tls trustpoint server"));
    if (!cisco_find(server, dtls ? "dtls match-server-identity" : "tls match-server-identity"))
        endpoint_add_trust(device->facts, (PeerTrust){.is_radsec = TRUE, .any_server = where});
}

static void describe_host(Device *device, const Setting *host, const char *rest)
{
    describe_plain_server(device, location_named(host, "cisco-host", rest), after_word(host, "key"));
}

static void describe_shared_key(Device *device, const Setting *command, const char *rest)
{
    if (command == device->shared_key)
        describe_key(device, location_named(command, "cisco-shared", ""), rest);
}

static void describe_group(Device *device, const Setting *group, const char *name G_GNUC_UNUSED)
{
    for (const Setting *line = tree_first(group); line; line = line->next) {
        const char *private = cisco_after(line, "server-private"), *named = cisco_after(line, "server name");
        g_autofree char *opener = g_strconcat("radius server ", named, NULL);
        if (private)
            describe_plain_server(device, location_named(line, "cisco-private", private), after_word(line, "key"));
        else if (named && !tree_section(device->root, opener))
            facts_add(device->facts, FACT_UNKNOWN_SETTING, location_named(line, "cisco", named),
                      "This RADIUS server is not defined in the file.");
    }
}

/* The servers that may change or end a session (RFC 5176). */
static void describe_dynamic_authors(Device *device, const Setting *mode, const char *rest G_GNUC_UNUSED)
{
    const Setting *shared = cisco_find(mode, "server-key");
    if (shared)
        describe_key(device, location_named(shared, "cisco-authors", ""), cisco_after(shared, "server-key"));
    for (const Setting *line = tree_first(mode); line; line = line->next) {
        const char *client = cisco_after(line, "client"), *key = after_word(line, "server-key");
        if (client && !key && names_list_has_any(client, "dtls tls"))
            describe_radsec(device, location_named(line, "cisco-author", client), names_list_has(client, "dtls"),
                            after_word(line, "client-tp"), after_word(line, "server-tp"));
        else if (client && (key || !(shared || device->shared_key)))
            describe_key(device, location_named(line, "cisco-author", client), key);
    }
}

/* An access point's own server allows LEAP and EAP-FAST unless told otherwise. */
static void describe_local_server(Device *device, const Setting *mode, const char *rest G_GNUC_UNUSED)
{
    device->servers++;
    for (const Setting *line = tree_first(mode); line; line = line->next)
        if (cisco_after(line, "nas"))
            describe_key(device, location_named(line, "cisco-local", cisco_after(line, "nas")),
                         after_word(line, "key"));
    if (!cisco_find(mode, "no authentication leap"))
        facts_add(device->facts, FACT_EAP_METHODS, location_named(mode, "cisco-local", ""), "leap");
    if (!cisco_find(mode, "no authentication eapfast"))
        facts_add(device->facts, FACT_UNKNOWN_SETTING, mode->where, "The local server's EAP-FAST is not judged.");
}

/* The same profile serves the device as a supplicant and as a local EAP server. */
static void describe_eap_profile(Device *device, const Setting *profile, const char *name)
{
    const char *trustpoint = value_of(profile, "pki-trustpoint");
    Location where = location_named(profile, "cisco", name);
    TlsEndpoint endpoint = endpoint_new(where);
    gboolean has_tls = FALSE;
    gboolean has_tunnel = cisco_find(profile, "method peap") || cisco_find(profile, "method fast");
    for (const Setting *line = tree_first(profile); line; line = line->next) {
        const char *rest = cisco_after(line, "method");
        g_autofree char *method = rest ? g_strndup(rest, strcspn(rest, " ")) : NULL;
        if (method && !(has_tunnel && names_list_has("gtc mschapv2", method)))
            facts_add(device->facts, FACT_EAP_METHODS, location_at(where, line->where.line), method);
        has_tls |= names_list_has_any(method, METHODS_WITH_TLS);
    }
    if (!cisco_find(profile, "method"))
        facts_add(device->facts, FACT_UNKNOWN_SETTING, where, "The profile names no EAP method.");
    if (!has_tls)
        return;
    if (has_tunnel)
        endpoint.password = where;
    endpoint_add(device->facts, &endpoint);
    describe_trustpoint(device, where, trustpoint ? trustpoint : "", FALSE);
    describe_trustpoint(device, where, trustpoint ? trustpoint : "", TRUE);
}

static void describe_cipher_words(Device *device, Location where, const char *words)
{
    g_autoptr(GString) list = g_string_new(NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(ciphers); i++)
        if (names_list_has(words, ciphers[i][0]))
            g_string_append_printf(list, "%s ", ciphers[i][1]);
    facts_add(device->facts, FACT_WIFI_CIPHERS, where, list->str);
}

/* A WLAN starts with WPA2, AES and 802.1X, and the configuration shows only what differs. */
static gboolean wlan_is_enterprise(const Setting *wlan)
{
    for (const Setting *line = tree_first(wlan); line; line = line->next) {
        const char *akm = cisco_after(line, "security wpa akm");
        if (names_list_has_any(akm, "dot1x dot1x-sha256 suiteb suiteb-192 cckm") && !names_list_has(akm, "psk"))
            return TRUE;
    }
    return tree_section(wlan, "security dot1x") ||
           !(tree_section(wlan, "no security wpa") || tree_section(wlan, "no security wpa akm dot1x"));
}

static void describe_wlan(Device *device, const Setting *wlan, const char *name)
{
    Location where = location_named(wlan, "cisco", name);
    if (tree_section(wlan, "shutdown") && !tree_section(wlan, "no shutdown")) {
        facts_assume(device->facts, "The WLANs that %s shuts down stay off. They were not judged.", where.file);
        return;
    }
    if (!wlan_is_enterprise(wlan)) {
        facts_add(device->facts, FACT_NO_8021X, where, NULL);
        return;
    }
    if (tree_section(wlan, "no security wpa")) {
        facts_add(device->facts, FACT_WIFI_CIPHERS, where, "WEP");
        return;
    }
    gboolean has_cipher = !tree_section(wlan, "no security wpa wpa2 ciphers aes");
    if (has_cipher && !tree_section(wlan, "security wpa wpa2 ciphers aes"))
        facts_add(device->facts, FACT_WIFI_CIPHERS, where, "CCMP");
    for (const Setting *line = tree_first(wlan); line; line = line->next) {
        const char *words = cisco_after(line, "security wpa") ? after_word(line, "ciphers") : NULL;
        if (words)
            describe_cipher_words(
                device, location_named(line, cisco_after(line, "security wpa wpa1") ? "cisco-wpa1" : "cisco", name),
                words);
        has_cipher |= words != NULL;
    }
    if (!has_cipher)
        facts_add(device->facts, FACT_WIFI_CIPHERS, where, "");
}

/* On an autonomous access point's radio: encryption [vlan N] mode ciphers NAMES, or mode wep. */
static void describe_radio_ciphers(Device *device, const Setting *command, const char *rest G_GNUC_UNUSED)
{
    if (after_word(command, "mode"))
        describe_cipher_words(device, location_named(command, "cisco-radio", ""), after_word(command, "mode"));
}

static void describe_ssid(Device *device, const Setting *ssid, const char *name)
{
    if (!cisco_find(ssid, "authentication open eap") && !cisco_find(ssid, "authentication network-eap"))
        facts_add(device->facts, FACT_NO_8021X, location_named(ssid, "cisco", name), NULL);
    else if (!cisco_find(ssid, "authentication key-management"))
        facts_add(device->facts, FACT_UNENCRYPTED_WIFI, location_named(ssid, "cisco-ssid", name),
                  "Without key management, the air has WEP or no encryption.");
}

static void note_supplicant(Device *device, const Setting *command, const char *rest G_GNUC_UNUSED)
{
    facts_add(device->facts, FACT_UNKNOWN_SETTING, command->where,
              "The device is a supplicant here. Its check of the server is not judged.");
}

static void note_login(Device *device, const Setting *command, const char *rest)
{
    g_autofree char *group = g_strdup(after_word(command, "group"));
    g_autofree char *opener =
        group ? g_strdup_printf("aaa group server radius %.*s", (int)strcspn(group, " "), group) : NULL;
    if (cisco_after(command, "mab") || names_list_has(rest, "radius") || (opener && tree_section(device->root, opener)))
        device->without_eap = device->without_eap ? device->without_eap : command;
}

static const struct {
    const char *words;
    void (*describe)(Device *device, const Setting *command, const char *rest);
} commands[] = {
    {"radius server", describe_server},
    {"radius-server host", describe_host},
    {"radius-server key", describe_shared_key},
    {"radius-server local", describe_local_server},
    {"aaa group server radius", describe_group},
    {"aaa server radius dynamic-author", describe_dynamic_authors},
    {"aaa authentication login", note_login},
    {"aaa authentication ppp", note_login},
    {"mab", note_login},
    {"eap profile", describe_eap_profile},
    {"dot1x pae supplicant", note_supplicant},
    {"dot1x pae both", note_supplicant},
    {"wlan", describe_wlan},
    {"dot11 ssid", describe_ssid},
    {"encryption", describe_radio_ciphers},
};

/* In a policy tag, "wlan NAME policy NAME" defines no WLAN. */
static gboolean is_mapping(const Setting *command)
{
    const char *rest = cisco_after(command, "wlan"), *second = rest ? strchr(rest, ' ') : NULL;
    return second && g_str_has_prefix(second, " policy ");
}

void cisco_describe(ConfigFacts *facts, Setting *root)
{
    Device device = {facts, root, cisco_find(root, "radius-server key")};
    for (const Setting *command = tree_first(root); command; command = command->next) {
        for (gsize row = 0; row < G_N_ELEMENTS(commands) && !is_mapping(command); row++)
            if (cisco_after(command, commands[row].words))
                commands[row].describe(&device, command, cisco_after(command, commands[row].words));
    }
    const Setting *enabled = cisco_find(root, "dot1x system-auth-control");
    const Setting *user = enabled ? enabled : cisco_find(root, "aaa group server radius");
    if (user && device.servers == 0)
        facts_add(facts, FACT_UNKNOWN_SETTING, user->where, "This needs a RADIUS server, and the file defines none.");
    if (device.without_eap && device.plain_servers > 0)
        facts_add(facts, FACT_UNKNOWN_SETTING, device.without_eap->where,
                  "This sends RADIUS requests without EAP. Whether answers without Message-Authenticator are "
                  "refused (BlastRADIUS) depends on the release.");
}
