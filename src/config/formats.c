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

/* The first that fits. */
static const Format formats[] = {
    {"mobileconfig", ELEMENT "plist[\\s>]", apple_read},
    {"windows", ELEMENT "(W?LANProfile|EapHostConfig)[\\s>]", windows_read},
    {"eap-config", ELEMENT "EAPIdentityProvider(List)?[\\s>]", eap_config_read},
    {"nps", ELEMENT "Microsoft_Internet_Authentication_Service[\\s>]", nps_read},
    {"onc", "\\A(?:\\s++|//.*+|/\\*(?s:.*?)\\*/)*+\\{", onc_read,
     .also = "\"GUID\"|\"NetworkConfigurations\"|ncryptedConfiguration\"", .is_one = onc_is_one},
    {"netplan", "\\b(wifis|ethernets)[\"']?[ \\t]*+:", netplan_read, .is_one = netplan_is_one},
    {"wpa_supplicant", LINE "(network|cred)=\\{", wpa_supplicant_read},
    {"wpa_supplicant", LINE "(network|cred) *= *\\{", wpa_supplicant_read,
     .also = LINE "(key_mgmt|eap|ssid|identity|realm) *=.*+(?<![,;])$"},
    {"networkmanager", LINE "\\[802-1x\\]", network_manager_read},
    {"networkmanager", LINE "\\[connection\\]", network_manager_read,
     .also = LINE "(uuid *=|type *= *(wifi|ethernet|802-)|\\[(wifi|wifi-security|ethernet|ipv4)\\])|"
                  "\\[connection\\]\\s*+id *="},
    {"iwd", FIRST "\\[", iwd_read,
     .also = LINE "(EAP-Method|EAP-Identity|EncryptedSecurity|PreSharedKey)[ \\t]*+=|"
                  "^\\[Security\\]\\s++Passphrase="},
    {"openssl", LINE "openssl_conf[ \\t]*=", openssl_read},
    {"uci", LINE "config[ \\t]++[\"']?wifi-iface\\b|^wireless\\.[^\\s=]++='?wifi-iface", uci_read,
     .also = FIRST "(config[ \\t]|package[ \\t]|[-\\w]++\\.[^\\s=]++=)"},
    {"radsecproxy", "(?i)" RADSECPROXY_BLOCKS, radsecproxy_read},
    {"radsecproxy", "(?i)" IN_PEER(TYPE("udp|tcp")), radsecproxy_read, .also = "(?i)" LINE "(secret|realm)[ \\t]"},
    {"radsecproxy", "(?i)" LINE "include" SET_TO "[^\\s;]++" END, radsecproxy_read,
     .also = "(?i)" LINE "(loglevel" SET_TO "[1-5]\\b|logdestination" SET_TO "(x-syslog|file):|loopprevention[ \\t])"},
    {"freeradius", LINE FREERADIUS_SECTIONS, freeradius_read, .also = FREERADIUS_WORDS},
    {"freeradius", LINE "(listen[ \\t]*+|home_server[ \\t][^=;\\n{]*+)\\{", freeradius_read,
     .also = "home_server|\\btls[ \\t]*+\\{"},
    {"freeradius", LINE "client[ \\t]++[^\\s\"{]++[ \\t]*+\\{", freeradius_read, .unless = ";" END},
    {"freeradius", LINE "\\$-?INCLUDE ", freeradius_read,
     .unless = "^(\\$TTL|\\$ORIGIN|ATTRIBUTE)\\s|\\sIN\\s++SOA\\s"},
    {"hostapd", LINE "(ssid2?|ieee8021x|eap_server|auth_server_addr|radius_server_clients|wpa) *=", hostapd_read,
     .unless = LINE "(\\[[\\w -]++\\]|\\}[,;]?)" END},
    {"ifcfg", LINE "(IEEE_8021X_\\w++|KEY_MGMT|ESSID|WPA_PSK|BOOTPROTO|ONBOOT|WIRELESS_(AUTH|EAP)_MODE)=", ifcfg_read,
     .also = FIRST "\\w++=", .unless = "\\A#!|^Connection="},
    {"cisco", LINE "(?:" CISCO_COMMANDS ")", cisco_read, .unless = NOT_IOS},
    {FORMAT_CERTIFICATE, "-----BEGIN (\\w+ )?(CERTIFICATE|PKCS7|CMS)-----"},
};

enum { PATTERNS_A_FORMAT = 3 };

/* A pattern is compiled when it is first needed. */
static gboolean matches(Audit *audit, guint index, const char *pattern, const char *text)
{
    if (!audit->patterns->pdata[index])
        audit->patterns->pdata[index] = g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    return g_regex_match(audit->patterns->pdata[index], text, 0, NULL);
}

static void free_pattern(gpointer regex)
{
    if (regex)
        g_regex_unref(regex);
}

const Format *formats_recognise(Audit *audit, const char *text)
{
    g_ptr_array_set_free_func(audit->patterns, free_pattern);
    g_ptr_array_set_size(audit->patterns, PATTERNS_A_FORMAT * G_N_ELEMENTS(formats));
    for (guint i = 0; text && i < G_N_ELEMENTS(formats); i++) {
        const Format *format = &formats[i];
        guint first = PATTERNS_A_FORMAT * i;
        if (matches(audit, first, format->pattern, text) &&
            (!format->also || matches(audit, first + 1, format->also, text)) &&
            (!format->unless || !matches(audit, first + 2, format->unless, text)) &&
            (!format->is_one || format->is_one(text)))
            return format;
    }
    return NULL;
}
