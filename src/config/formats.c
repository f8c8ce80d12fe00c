/* Tells the formats apart by content. Many programs share a syntax, so a format needs its own words as well. */
#include "config/formats.h"

#define LINE "^[ \\t]*+"
#define END "[ \\t]*+$"
#define ELEMENT "\\A\\s*+<(?s:.*?)(?<=[<:])"

/* Up to the first line that is no comment. */
#define FIRST "\\A(?:\\s++|#.*+)*+"

/* Up to a line in a client or server block of radsecproxy, before any inner block. */
#define IN_PEER(line)                                                                                                  \
    LINE "(?:client|server)[ \\t]++[^{\\n]++\\{.*+\\n"                                                                 \
         "(?:(?![ \\t]*+(?:\\}|(?:client|server)\\s|" line ")|.*\\{" END ").*+\\n)*+[ \\t]*+" line
#define SET_TO "[ \\t]++(?:=[ \\t]++)?[\"']?"
#define TYPE(names) "type" SET_TO "(?:" names ")[\"']?(?:" END "|[ \\t]++#)"
#define BARE_SECRET "secret[ \\t]++[^=\\s].*+(?<!;)$"

#define RADSECPROXY_BLOCKS                                                                                             \
    IN_PEER("(?:" TYPE("d?tls") "|" BARE_SECRET ")")                                                                   \
    "|" LINE "(?:(?:listen|source)(?:udp|tcp|d?tls)|cacertificate(?:file|path))" SET_TO "[^\\s;]++" END "|" LINE       \
    "realm[ \\t]++\\S++[ \\t]++\\{.*+"                                                                                 \
    "(?:\\s++|#.*+)*+(?:server|accountingserver|replymessage)[ \\t]++[^=\\s].*+(?<![;{])$"

#define FREERADIUS_SECTIONS "(?:eap|client|home_server|realm|listen|modules)(?![-\\w.])[^=;\\n{]*+\\{"
#define FREERADIUS_WORDS                                                                                               \
    "(?<![-\\w.])(?:secret|ipaddr|ipv[46]addr|shortname|authhost|(?:auth_|acct_)?pool|virtual_server|"                 \
    "default_eap_type|certificate_file|raddbdir|delimiter)[ \\t]*+=|\\btype[ \\t]*+=[ "                                \
    "\\t]*+\"?(?:auth|acct|coa|status|detail|control|dhcp|vmps|proxy)|"                                                \
    "\\$-?INCLUDE |\\$template |(?:^|\\{)[ \\t]*+eap(?![-\\w.])[^=;\\n{]*+\\{"

#define CISCO_COMMANDS                                                                                                 \
    "radius-server (?:host \\S|key \\S|local" END ")|(?:radius server|eap profile|dot11 ssid) [^\\s{]++" END           \
    "|aaa (?:group server radius \\S|server radius dynamic-author)|dot1x (?:system-auth-control|pae supplicant)|"      \
    "wlan \\S++ \\d++ \\S.*+\\n\\s*+(?:no|security|client|radio|shutdown)\\b"

/* Other makers' devices, whose commands look alike and whose keys and defaults differ. */
#define NOT_IOS                                                                                                        \
    "^(?:; \\S++ Configuration Editor|! ?Version ArubaOS|!Command: show|!! IOS XR|! device: .*EOS|feature \\w|"        \
    "ASA Version|aaa server-group |aaa port-access |radius-server .* key (?:plain|cipher)text )"

/* The first that matches counts. */
static const ConfigFormat formats[] = {
    {"mobileconfig", .parse = apple_parse, .describe = apple_describe, .signs = {{ELEMENT "plist[\\s>]"}}},
    {"windows", .parse = xml_parse, .describe = windows_describe,
     .signs = {{ELEMENT "(W?LANProfile|EapHostConfig)[\\s>]"}}},
    {"eap-config", .parse = eap_config_parse, .describe = eap_config_describe,
     .signs = {{ELEMENT "EAPIdentityProvider(List)?[\\s>]"}}},
    {"nps", .parse = xml_parse, .describe = nps_describe,
     .signs = {{ELEMENT "Microsoft_Internet_Authentication_Service[\\s>]"}}},
    {"onc", .parse = onc_parse, .describe = onc_describe, .confirm = onc_confirm,
     .signs = {{"\\A(?:\\s++|//.*+|/\\*(?s:.*?)\\*/)*+\\{",
                .also = "\"GUID\"|\"NetworkConfigurations\"|ncryptedConfiguration\""}}},
    {"netplan", .parse = netplan_parse, .describe = netplan_describe, .confirm = netplan_confirm,
     .signs = {{"\\b(wifis|ethernets)[\"']?[ \\t]*+:"}}},
    {"wpa_supplicant", .parse = wpa_supplicant_parse, .describe = wpa_supplicant_describe, .is_quotable = TRUE,
     .signs = {{LINE "(network|cred)=\\{"},
               {LINE "(network|cred) *= *\\{", .also = LINE "(key_mgmt|eap|ssid|identity|realm) *=.*+(?<![,;])$"}}},
    {"networkmanager", .parse = network_manager_parse, .describe = network_manager_describe, .is_quotable = TRUE,
     .signs = {{LINE "\\[802-1x\\]"},
               {LINE "\\[connection\\]",
                .also = LINE "(uuid *=|type *= *(wifi|ethernet|802-)|\\[(wifi|wifi-security|ethernet|ipv4)\\])|"
                             "\\[connection\\]\\s*+id *="}}},
    {"iwd", .parse = iwd_parse, .describe = iwd_describe, .is_quotable = TRUE,
     .signs = {{FIRST "\\[", .also = LINE "(EAP-Method|EAP-Identity|EncryptedSecurity|PreSharedKey)[ \\t]*+=|"
                                          "^\\[Security\\]\\s++Passphrase="}}},
    {"openssl", .parse = openssl_parse, .describe = openssl_describe, .is_quotable = TRUE,
     .signs = {{LINE "openssl_conf[ \\t]*="}}},
    {"uci", .parse = uci_parse, .describe = uci_describe,
     .signs = {{LINE "config[ \\t]++[\"']?wifi-iface\\b|^wireless\\.[^\\s=]++='?wifi-iface",
                .also = FIRST "(config[ \\t]|package[ \\t]|[-\\w]++\\.[^\\s=]++=)"}}},
    {"radsecproxy", .parse = radsecproxy_parse, .describe = radsecproxy_describe, .is_quotable = TRUE,
     .signs = {{"(?i)" RADSECPROXY_BLOCKS},
               {"(?i)" IN_PEER(TYPE("udp|tcp")), .also = "(?i)" LINE "(secret|realm)[ \\t]"},
               {"(?i)" LINE "include" SET_TO "[^\\s;]++" END, .also = "(?i)" LINE "(loglevel" SET_TO
                                                                      "[1-5]\\b|logdestination" SET_TO
                                                                      "(x-syslog|file):|loopprevention[ \\t])"}}},
    {"freeradius", .parse = freeradius_parse, .describe = freeradius_describe, .is_quotable = TRUE,
     .signs = {{LINE FREERADIUS_SECTIONS, .also = FREERADIUS_WORDS},
               {LINE "(listen[ \\t]*+|home_server[ \\t][^=;\\n{]*+)\\{", .also = "home_server|\\btls[ \\t]*+\\{"},
               {LINE "client[ \\t]++[^\\s\"{]++[ \\t]*+\\{", .unless = ";" END},
               {LINE "\\$-?INCLUDE ", .unless = "^(\\$TTL|\\$ORIGIN|ATTRIBUTE)\\s|\\sIN\\s++SOA\\s"}}},
    {"hostapd", .parse = hostapd_parse, .describe = hostapd_describe, .is_quotable = TRUE,
     .signs = {{LINE "(ssid2?|ieee8021x|eap_server|auth_server_addr|radius_server_clients|wpa) *=",
                .unless = LINE "(\\[[\\w -]++\\]|\\}[,;]?)" END}}},
    {"ifcfg", .parse = ifcfg_parse, .describe = ifcfg_describe, .is_quotable = TRUE,
     .signs = {{LINE "(IEEE_8021X_\\w++|KEY_MGMT|ESSID|WPA_PSK|BOOTPROTO|ONBOOT|WIRELESS_(AUTH|EAP)_MODE)=",
                .also = FIRST "\\w++=", .unless = "\\A#!|^Connection="}}},
    {"cisco", .parse = cisco_parse, .describe = cisco_describe,
     .signs = {{LINE "(?:" CISCO_COMMANDS ")", .unless = NOT_IOS}}},
    {FORMAT_CERTIFICATE, .signs = {{"-----BEGIN (\\w+ )?(CERTIFICATE|PKCS7|CMS)-----"}}},
};

const ConfigFormat *formats_recognise(ConfigFiles *files, const char *text)
{
    for (const ConfigFormat *format = formats; text && format < formats + G_N_ELEMENTS(formats); format++)
        for (gsize i = 0; i < G_N_ELEMENTS(format->signs) && format->signs[i].pattern; i++)
            if (config_matches(files, format->signs[i].pattern, 0, text) &&
                (!format->signs[i].also || config_matches(files, format->signs[i].also, 0, text)) &&
                (!format->signs[i].unless || !config_matches(files, format->signs[i].unless, 0, text)) &&
                (!format->confirm || format->confirm(text)))
                return format;
    return NULL;
}

Setting *formats_parse(ConfigFiles *files, const ConfigFormat *format, const char *path, char *text, GError **error)
{
    gsize items = 0;
    g_autoptr(Setting) root = tree_new((Location){format->name, g_intern_string(path)});
    return config_count_items(text, path, &items, error) && format->parse(files, root, text, error)
               ? g_steal_pointer(&root)
               : NULL;
}

gboolean formats_read(ConfigFacts *facts, const ConfigFormat *format, const char *path, char *text, GError **error)
{
    g_autoptr(Setting) root = formats_parse(facts->files, format, path, text, error);
    if (root)
        format->describe(facts, root);
    return root != NULL;
}
