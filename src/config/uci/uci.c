/* OpenWrt's wireless configuration. Its scripts (hostapd.sh, netifd-wireless.sh) generate a hostapd.conf for an access
 * point and a wpa_supplicant.conf for a station, and each wifi-iface is described as that. */
#include <fnmatch.h>

#include "base/names.h"
#include "config/wpa_supplicant/supplicants.h"

#define YES "1 true on yes enabled"
#define SYSTEM_CAS "/etc/ssl/certs/ca-certificates.crt"

/* In each of these tables, the first pattern that matches the option `encryption` counts. */
static const Rename ciphers[] = {{"*tkip+aes", "CCMP TKIP"},  {"*tkip+ccmp", "CCMP TKIP"}, {"*aes+tkip", "CCMP TKIP"},
                                 {"*ccmp+tkip", "CCMP TKIP"}, {"*ccmp256", "CCMP-256"},    {"*aes", "CCMP"},
                                 {"*ccmp", "CCMP"},           {"*tkip", "TKIP"},           {"*gcmp256", "GCMP-256"},
                                 {"*gcmp", "GCMP"},           {"wpa3-192*", "GCMP-256"},   {"*", "CCMP"}};
static const Rename wpa_versions[] = {{"wpa[23]*", "2"}, {"*psk[23]*", "2"}, {"sae*", "2"},  {"owe*", "2"},
                                      {"*mixed*", "3"},  {"wpa*", "1"},      {"*psk*", "1"}, {"*", "0"}};

static const Rename server_names[] = {{"eap_user_file", "eap_user_file"},
                                      {"ca_cert", "ca_cert"},
                                      {"server_cert", "server_cert"},
                                      {"private_key", "private_key"},
                                      {"radius_server_clients", "radius_server_clients"},
                                      {0}};
static const Rename station_names[] = {{"ssid", "ssid"},
                                       {"eap_type", "eap"},
                                       {"identity", "identity"},
                                       {"ca_cert", "ca_cert"},
                                       {"subject_match", "subject_match"},
                                       {0}};

static const char *look_up(const Rename *table, const Setting *iface)
{
    while (fnmatch(table->from, tree_text_or(iface, "encryption", "none"), 0) != 0)
        table++;
    return table->to;
}

static gboolean is_enterprise(const Setting *iface)
{
    const char *encryption = tree_text_or(iface, "encryption", "none");
    return !strstr(encryption, "psk") && (strstr(encryption, "wpa") || strstr(encryption, "8021x"));
}

static gboolean is_on(const Setting *iface, const char *name)
{
    return names_list_has_any(tree_text(iface, name), YES);
}

/* `server` and `key` are the old names, which only 802.1X takes. Without 802.1X, the server checks MAC addresses. */
static void translate_radius(Setting *bss, const Setting *iface)
{
    gboolean is_eap = is_enterprise(iface);
    const Setting *server = tree_any(iface, is_eap ? "auth_server auth_server_addr server" : "auth_server");
    const Setting *secret = tree_any(iface, is_eap ? "auth_secret auth_server_shared_secret key" : "auth_secret");
    if (!server && !(secret && is_eap))
        return;
    tree_set_from(bss, "auth_server_addr", server ? server->value : "", iface, server ? server->name : "encryption");
    if (secret)
        tree_set_from(bss, "auth_server_shared_secret", secret->value, iface, secret->name);
    if (!is_eap)
        tree_set_from(bss, "macaddr_acl", "2", iface, "auth_server");
}

/* hostapd_bss_options holds lines of hostapd.conf, which follow the generated ones. */
static void add_raw_options(Setting *bss, const Setting *iface)
{
    g_auto(GStrv) lines = g_strsplit_set(tree_text_or(iface, "hostapd_bss_options", ""), " \t\n", -1);
    for (char **line = lines; *line; line++) {
        char *value = *line;
        const char *name = strsep(&value, "=");
        tree_set_from(bss, name, value, iface, "hostapd_bss_options");
    }
}

static void describe_secret(ConfigFacts *facts, const Setting *iface, const char *name, const char *format)
{
    Location where = tree_location(iface, name);
    where.format = format;
    if (tree_any(iface, name))
        facts_add_radius(facts, where, tree_text(iface, name));
}

static void describe_access_point(ConfigFacts *facts, const Setting *iface)
{
    g_autoptr(Setting) bss = tree_add_section(NULL, "bss", NULL, iface->where);
    tree_set_from(bss, "ssid", iface->where.name ? iface->where.name : "wifi-iface", iface, "ssid");
    tree_set_from(bss, "ieee8021x", is_enterprise(iface) ? "1" : NULL, iface, "encryption");
    tree_set_from(bss, "wpa", look_up(wpa_versions, iface), iface, "encryption");
    tree_set_from(bss, "wpa_pairwise", look_up(ciphers, iface), iface, "encryption");
    if (is_on(iface, "eap_server")) {
        tree_set_from(bss, "eap_server", "1", iface, "eap_server");
        tree_copy(bss, iface, server_names);
    } else {
        translate_radius(bss, iface);
    }
    add_raw_options(bss, iface);
    if (is_enterprise(iface) && !tree_any(bss, "eap_server") &&
        !(tree_any(bss, "auth_server_addr") && tree_any(bss, "auth_server_shared_secret auth_server_type")))
        facts_add(facts, FACT_FAULT, tree_location(iface, "encryption"),
                  "802.1X needs auth_server and auth_secret, or eap_server.");
    hostapd_describe_bss(facts, bss);
    describe_secret(facts, iface, "acct_secret", "uci-accounting");
    describe_secret(facts, iface, "dae_secret", "uci-dynamic-authorization");
}

static void translate_tunnel(Setting *network, const Setting *iface)
{
    const char *inner = tree_text_or(iface, "auth", "MSCHAPV2");
    gboolean is_eap = g_str_has_prefix(inner, "EAP-"), is_ttls = g_str_equal(tree_text(iface, "eap_type"), "ttls");
    const char *prefix = g_str_has_prefix(inner, "auth") ? "" : is_eap && is_ttls ? "autheap=" : "auth=";
    g_autofree char *phase2 = g_strconcat(prefix, inner + (is_eap ? strlen("EAP-") : 0), NULL);
    tree_set_from(network, "phase2", phase2, iface, "auth");
    if (g_str_equal(inner, "EAP-TLS"))
        tree_copy(network, iface,
                  (const Rename[]){
                      {"ca_cert2", "ca_cert2"}, {"client_cert2", "client_cert2"}, {"priv_key2", "private_key2"}, {0}});
}

static void describe_station(ConfigFacts *facts, const Setting *iface)
{
    g_autoptr(Setting) root = tree_new(iface->where);
    root->where.format = "uci-station";
    Setting *network = tree_add_section(root, "network", NULL, root->where);
    tree_set_from(network, "key_mgmt", is_enterprise(iface) ? "WPA-EAP" : "NONE", iface, "encryption");
    tree_copy(network, iface, station_names);
    if (is_on(iface, "ca_cert_usesystem"))
        tree_set_from(network, "ca_cert", SYSTEM_CAS, iface, "ca_cert_usesystem");
    static const char *const lists[] = {"domain_match", "domain_suffix_match", "altsubject_match"};
    for (gsize i = 0; i < G_N_ELEMENTS(lists); i++) {
        g_autofree char *names = g_strdup(tree_text(iface, lists[i]));
        tree_set_from(network, lists[i], names ? g_strdelimit(names, " \n", ';') : NULL, iface, lists[i]);
    }
    if (names_list_has_any(tree_text(iface, "eap_type"), METHODS_WITH_TUNNEL))
        translate_tunnel(network, iface);
    else
        tree_copy(network, iface, (const Rename[]){{"client_cert", "client_cert"}, {"priv_key", "private_key"}, {0}});
    wpa_supplicant_describe_network(facts, network);
}

static void describe_section(ConfigFacts *facts, Setting *section)
{
    Setting *ssid = tree_any(section, "ssid");
    /* Where a quote is missing, the name runs on into other options. */
    if (ssid)
        ssid->value[strcspn(ssid->value, "\n")] = '\0';
    section->where.name = g_intern_string(ssid ? ssid->value : section->value);
    if (!g_str_equal(section->name, "wifi-iface")) {
        if (names_list_has("radius radsecproxy", section->parent->name) ||
            tree_any(section, "eap eap_type auth_secret"))
            facts_add(facts, FACT_UNKNOWN_SETTING, section->where, "Only wifi-iface sections are judged.");
    } else if (is_on(section, "disabled")) {
        facts_assume(facts, "The disabled networks in %s stay off. They were not judged.", section->where.file);
    } else if (names_list_has_any(tree_text(section, "mode"), "sta")) {
        describe_station(facts, section);
    } else {
        describe_access_point(facts, section);
    }
}

void uci_describe(ConfigFacts *facts, Setting *root)
{
    for (const Setting *package = tree_first(root); package; package = package->next)
        for (Setting *section = tree_first(package); section; section = section->next)
            describe_section(facts, section);
}
