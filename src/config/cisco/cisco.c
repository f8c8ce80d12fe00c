/* The RADIUS and 802.1X commands of Cisco IOS and IOS XE: switches, autonomous access points and Catalyst 9800. */
#include "config/formats.h"

#include "base/names.h"
#include "config/cisco/syntax.h"

typedef struct {
    Audit *audit;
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

/* Named by the first word of `rest`, since a key may follow. Each kind of command has its own lines to change. */
static Site place_named(const Setting *command, const char *format, const char *rest)
{
    g_autofree char *name = g_strndup(rest, strcspn(rest, " "));
    return (Site){format, command->place.file, command->place.line, *name ? g_intern_string(name) : NULL};
}

/* What follows a word that is not the command's first; NULL where there is none. */
static const char *after_word(const Setting *command, const char *word)
{
    g_autofree char *spaced = g_strdup_printf(" %s ", word), *lower = g_ascii_strdown(command->name, -1);
    const char *found = strstr(lower, spaced);
    return found ? command->name + (found - lower) + strlen(spaced) : NULL;
}

static void judge_key(Device *device, Site place, const char *text)
{
    g_autofree char *key = text ? cisco_decode_key(text) : NULL;
    place.part = "radius";
    if (text && g_str_has_prefix(text, "6 "))
        audit_report(device->audit, place, "unknown-setting", "A key of type 6 is encrypted with the master key.");
    else
        rules_judge_radius(device->audit, place, key);
}

/* The shared key is judged on its own line. */
static void judge_plain_server(Device *device, Site place, const char *key)
{
    device->servers++;
    device->plain_servers++;
    if (key || !device->shared_key)
        judge_key(device, place, key);
}

/* A chain is "certificate [ca] SERIAL", lines of DER in hexadecimal, and "quit", for each certificate. */
static void judge_trustpoint(Device *device, Site place, const char *name, gboolean is_ca)
{
    g_autofree char *opener = g_strdup_printf("crypto pki certificate chain %.*s", (int)strcspn(name, " "), name);
    const Setting *chain = tree_section(device->root, opener);
    g_autoptr(GByteArray) der = g_byte_array_new();
    gboolean is_wanted = FALSE, is_found = FALSE;
    for (guint i = 0; chain && i < chain->children->len; i++) {
        const Setting *line = chain->children->pdata[i];
        if (cisco_after(line, "certificate")) {
            is_wanted = is_ca ? cisco_after(line, "certificate ca") != NULL : !cisco_after(line, "certificate ca");
            g_byte_array_set_size(der, 0);
        } else if (cisco_after(line, "quit") && is_wanted && der->len) {
            g_autoptr(GBytes) bytes = g_bytes_new(der->data, der->len);
            certificates_judge(device->audit, place, is_ca ? USE_SERVER_CA : USE_CLIENT, bytes, "the trustpoint");
            is_found = TRUE;
        } else {
            for (const char *at = line->name; g_ascii_isxdigit(at[0]) && g_ascii_isxdigit(at[1]);
                 at += 2 + (at[2] == ' '))
                g_byte_array_append(der, &(guint8){g_ascii_xdigit_value(at[0]) * 16 + g_ascii_xdigit_value(at[1])}, 1);
        }
    }
    if (!is_found)
        audit_report(device->audit, place, "unknown-certificate", "A trustpoint's certificate is not in the file.");
}

/* DTLS is of version 1.2 at most. For TLS, the release picks. */
static void judge_radsec(Device *device, Site place, gboolean is_dtls, const char *own, const char *trusted)
{
    place.part = "radius";
    Handshake handshake = handshake_new(place);
    handshake.is_radsec = TRUE;
    handshake.versions = is_dtls ? VERSION_1_2 : 0;
    handshake.no_tls13 = is_dtls ? "DTLS ends at version 1.2 here." : NULL;
    handshake_add(device->audit, &handshake);
    audit_hold(device->audit, place, (Asset){ASSET_PROTOCOL, "RadSec"});
    judge_trustpoint(device, place, own ? own : "", FALSE);
    judge_trustpoint(device, place, trusted ? trusted : "", TRUE);
}

static const char *value_of(const Setting *mode, const char *words)
{
    return cisco_after(cisco_find(mode, words), words);
}

static void judge_server(Device *device, const Setting *server, const char *name)
{
    const Setting *dtls = cisco_find(server, "dtls");
    if (!dtls && !cisco_find(server, "tls")) {
        const char *words = cisco_find(server, "pac key") ? "pac key" : "key";
        const Setting *key = cisco_find(server, words);
        judge_plain_server(device, place_named(key ? key : server, *words == 'p' ? "cisco-pac" : "cisco", name),
                           cisco_after(key, words));
        return;
    }
    Site place = place_named(server, dtls ? "cisco-dtls" : "cisco-tls", name);
    place.part = "radius";
    device->servers++;
    judge_radsec(device, place, dtls != NULL,
                 value_of(server, dtls ? "dtls trustpoint client" : "tls trustpoint client"),
                 value_of(server, dtls ? "dtls trustpoint server" : "tls trustpoint server"));
    if (!cisco_find(server, dtls ? "dtls match-server-identity" : "tls match-server-identity"))
        audit_report(device->audit, place, "no-server-name", NULL);
}

static void judge_host(Device *device, const Setting *host, const char *rest)
{
    judge_plain_server(device, place_named(host, "cisco-host", rest), after_word(host, "key"));
}

static void judge_shared_key(Device *device, const Setting *command, const char *rest)
{
    if (command == device->shared_key)
        judge_key(device, place_named(command, "cisco-shared", ""), rest);
}

static void judge_group(Device *device, const Setting *group, const char *name G_GNUC_UNUSED)
{
    for (guint i = 0; i < group->children->len; i++) {
        const Setting *line = group->children->pdata[i];
        const char *private = cisco_after(line, "server-private"), *named = cisco_after(line, "server name");
        g_autofree char *opener = g_strconcat("radius server ", named, NULL);
        if (private)
            judge_plain_server(device, place_named(line, "cisco-private", private), after_word(line, "key"));
        else if (named && !tree_section(device->root, opener))
            audit_report(device->audit, place_named(line, "cisco", named), "unknown-setting",
                         "This RADIUS server is not defined in the file.");
    }
}

/* The servers that may change or end a session (RFC 5176). */
static void judge_dynamic_authors(Device *device, const Setting *mode, const char *rest G_GNUC_UNUSED)
{
    const Setting *shared = cisco_find(mode, "server-key");
    if (shared)
        judge_key(device, place_named(shared, "cisco-authors", ""), cisco_after(shared, "server-key"));
    for (guint i = 0; i < mode->children->len; i++) {
        const Setting *line = mode->children->pdata[i];
        const char *client = cisco_after(line, "client"), *key = after_word(line, "server-key");
        if (client && !key && rules_have_any(client, "dtls tls"))
            judge_radsec(device, place_named(line, "cisco-author", client), names_list_has(client, "dtls"),
                         after_word(line, "client-tp"), after_word(line, "server-tp"));
        else if (client && (key || !(shared || device->shared_key)))
            judge_key(device, place_named(line, "cisco-author", client), key);
    }
}

/* An access point's own server allows LEAP and EAP-FAST unless told otherwise. */
static void judge_local_server(Device *device, const Setting *mode, const char *rest G_GNUC_UNUSED)
{
    device->servers++;
    for (guint i = 0; i < mode->children->len; i++) {
        const Setting *line = mode->children->pdata[i];
        if (cisco_after(line, "nas"))
            judge_key(device, place_named(line, "cisco-local", cisco_after(line, "nas")), after_word(line, "key"));
    }
    if (!cisco_find(mode, "no authentication leap"))
        rules_judge_methods(device->audit, place_named(mode, "cisco-local", ""), "leap");
    if (!cisco_find(mode, "no authentication eapfast"))
        audit_report(device->audit, mode->place, "unknown-setting", "The local server's EAP-FAST is not judged.");
}

/* The same profile serves the device as a supplicant and as a local EAP server. */
static void judge_eap_profile(Device *device, const Setting *profile, const char *name)
{
    const char *trustpoint = value_of(profile, "pki-trustpoint");
    Site place = place_named(profile, "cisco", name);
    Handshake handshake = handshake_new(place);
    gboolean has_tls = FALSE;
    gboolean has_tunnel = cisco_find(profile, "method peap") || cisco_find(profile, "method fast");
    for (guint i = 0; i < profile->children->len; i++) {
        const Setting *line = profile->children->pdata[i];
        const char *rest = cisco_after(line, "method");
        g_autofree char *method = rest ? g_strndup(rest, strcspn(rest, " ")) : NULL;
        if (method && !(has_tunnel && names_list_has("gtc mschapv2", method)))
            rules_judge_methods(device->audit, place_at(place, line->place.line), method);
        has_tls |= rules_have_any(method, METHODS_WITH_TLS);
    }
    if (!cisco_find(profile, "method"))
        audit_report(device->audit, place, "unknown-setting", "The profile names no EAP method.");
    if (!has_tls)
        return;
    if (has_tunnel)
        handshake.password = place;
    handshake_add(device->audit, &handshake);
    judge_trustpoint(device, place, trustpoint ? trustpoint : "", FALSE);
    judge_trustpoint(device, place, trustpoint ? trustpoint : "", TRUE);
}

static void judge_cipher_words(Device *device, Site place, const char *words)
{
    g_autoptr(GString) list = g_string_new(NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(ciphers); i++)
        if (names_list_has(words, ciphers[i][0]))
            g_string_append_printf(list, "%s ", ciphers[i][1]);
    rules_judge_ciphers(device->audit, place, list->str);
}

/* A WLAN starts with WPA2, AES and 802.1X, and the configuration shows only what differs. */
static gboolean wlan_is_enterprise(const Setting *wlan)
{
    for (guint i = 0; i < wlan->children->len; i++) {
        const Setting *line = wlan->children->pdata[i];
        const char *akm = cisco_after(line, "security wpa akm");
        if (rules_have_any(akm, "dot1x dot1x-sha256 suiteb suiteb-192 cckm") && !names_list_has(akm, "psk"))
            return TRUE;
    }
    return tree_section(wlan, "security dot1x") ||
           !(tree_section(wlan, "no security wpa") || tree_section(wlan, "no security wpa akm dot1x"));
}

static void judge_wlan(Device *device, const Setting *wlan, const char *name)
{
    Site place = place_named(wlan, "cisco", name);
    if (tree_section(wlan, "shutdown") && !tree_section(wlan, "no shutdown")) {
        audit_assume(device->audit,
                     intern_printf("The WLANs that %s shuts down stay off. They were not judged.", place.file));
        return;
    }
    if (!wlan_is_enterprise(wlan)) {
        audit_report(device->audit, place, "not-enterprise", NULL);
        return;
    }
    if (tree_section(wlan, "no security wpa")) {
        rules_judge_ciphers(device->audit, place, "WEP");
        return;
    }
    gboolean has_cipher = !tree_section(wlan, "no security wpa wpa2 ciphers aes");
    if (has_cipher && !tree_section(wlan, "security wpa wpa2 ciphers aes"))
        rules_judge_ciphers(device->audit, place, "CCMP");
    for (guint i = 0; i < wlan->children->len; i++) {
        const Setting *line = wlan->children->pdata[i];
        const char *words = cisco_after(line, "security wpa") ? after_word(line, "ciphers") : NULL;
        if (words)
            judge_cipher_words(device,
                               place_named(line, cisco_after(line, "security wpa wpa1") ? "cisco-wpa1" : "cisco", name),
                               words);
        has_cipher |= words != NULL;
    }
    if (!has_cipher)
        rules_judge_ciphers(device->audit, place, "");
}

/* On an autonomous access point's radio: encryption [vlan N] mode ciphers NAMES, or mode wep. */
static void judge_radio_ciphers(Device *device, const Setting *command, const char *rest G_GNUC_UNUSED)
{
    if (after_word(command, "mode"))
        judge_cipher_words(device, place_named(command, "cisco-radio", ""), after_word(command, "mode"));
}

static void judge_ssid(Device *device, const Setting *ssid, const char *name)
{
    if (!cisco_find(ssid, "authentication open eap") && !cisco_find(ssid, "authentication network-eap"))
        audit_report(device->audit, place_named(ssid, "cisco", name), "not-enterprise", NULL);
    else if (!cisco_find(ssid, "authentication key-management"))
        audit_report(device->audit, place_named(ssid, "cisco-ssid", name), "broken-wifi-cipher",
                     "Without key management, the air has WEP or no encryption.");
}

static void note_supplicant(Device *device, const Setting *command, const char *rest G_GNUC_UNUSED)
{
    audit_report(device->audit, command->place, "unknown-setting",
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
    void (*judge)(Device *device, const Setting *command, const char *rest);
} commands[] = {
    {"radius server", judge_server},
    {"radius-server host", judge_host},
    {"radius-server key", judge_shared_key},
    {"radius-server local", judge_local_server},
    {"aaa group server radius", judge_group},
    {"aaa server radius dynamic-author", judge_dynamic_authors},
    {"aaa authentication login", note_login},
    {"aaa authentication ppp", note_login},
    {"mab", note_login},
    {"eap profile", judge_eap_profile},
    {"dot1x pae supplicant", note_supplicant},
    {"dot1x pae both", note_supplicant},
    {"wlan", judge_wlan},
    {"dot11 ssid", judge_ssid},
    {"encryption", judge_radio_ciphers},
};

/* In a policy tag, "wlan NAME policy NAME" defines no WLAN. */
static gboolean is_mapping(const Setting *command)
{
    const char *rest = cisco_after(command, "wlan"), *second = rest ? strchr(rest, ' ') : NULL;
    return second && g_str_has_prefix(second, " policy ");
}

gboolean cisco_read(Audit *audit, Site place, char *text, GError **error G_GNUC_UNUSED)
{
    g_autoptr(Setting) root = cisco_parse(place, text);
    Device device = {audit, root, cisco_find(root, "radius-server key")};
    for (guint i = 0; i < root->children->len; i++) {
        const Setting *command = root->children->pdata[i];
        for (gsize row = 0; row < G_N_ELEMENTS(commands) && !is_mapping(command); row++)
            if (cisco_after(command, commands[row].words))
                commands[row].judge(&device, command, cisco_after(command, commands[row].words));
    }
    const Setting *enabled = cisco_find(root, "dot1x system-auth-control");
    const Setting *user = enabled ? enabled : cisco_find(root, "aaa group server radius");
    if (user && device.servers == 0)
        audit_report(audit, user->place, "unknown-setting", "This needs a RADIUS server, and the file defines none.");
    if (device.without_eap && device.plain_servers > 0)
        audit_report(audit, device.without_eap->place, "unknown-setting",
                     "This sends RADIUS requests without EAP. Whether answers without Message-Authenticator are "
                     "refused (BlastRADIUS) depends on the release.");
    return TRUE;
}
