/* What a FreeRADIUS configuration means, with the defaults of 3.2 (src/main/tls.c, client.c and mainconfig.c). */
#include "assess/audit/formats.h"

#include "assess/audit/freeradius_syntax.h"
#include "assess/audit/freeradius_tunnels.h"
#include "base/names.h"

#define YES "yes true on 1"
#define REQUIRE "require_message_authenticator"

/* NULL where it is unsaid, and "" where it cannot be resolved. */
static const char *text_of(const Setting *section, const char *name)
{
    const Setting *setting = freeradius_find(section, name);
    return !setting ? NULL : setting->unresolved ? "" : setting->value;
}

static gboolean is_one_of(const Setting *section, const char *name, const char *words)
{
    const char *text = text_of(section, name);
    return text && names_list_has(words, text);
}

static Choice choose(const Setting *section, const char *name, const char *fallback)
{
    const char *text = text_of(section, name);
    return (Choice){tree_place(section, name), g_intern_string(text ? text : fallback), !text};
}

static gboolean is_unresolved(const Setting *section, const char *name)
{
    const Setting *setting = freeradius_find(section, name);
    return setting && setting->unresolved;
}

static Certificates judge_file(Audit *audit, const Setting *tls, const char *name, CertificateUse use)
{
    const char *path = text_of(tls, name);
    if (path && *path)
        return certificates_judge_file(audit, tree_place(tls, name), use, path);
    if (is_unresolved(tls, name))
        audit_report(audit, tree_place(tls, name), "unknown-certificate",
                     "Its path needs a variable from the environment or from radiusd.conf.");
    return (Certificates){.may_be_rsa = TRUE};
}

static TlsVersions version_of(const Setting *tls, const char *name, Choice *choice)
{
    *choice = choose(tls, name, "1.2");
    return is_unresolved(tls, name) ? 0 : *choice->text ? handshake_version(choice->text) : VERSION_1_2;
}

/* Judges the CAs. Gives the setting that names the public ones, or NULL. */
static const char *judge_cas(Audit *audit, const Setting *tls, CertificateUse use)
{
    gboolean in_file = judge_file(audit, tls, "ca_file", use).are_public;
    gboolean in_folder = judge_file(audit, tls, "ca_path", use).are_public;
    return in_file ? "ca_file" : in_folder ? "ca_path" : NULL;
}

static gboolean checks_further(const Setting *tls)
{
    return freeradius_find(tls, "check_cert_issuer") || freeradius_find(tree_section(tls, "verify"), "client");
}

static Handshake read_tls(Audit *audit, const Setting *tls, gboolean is_client)
{
    Handshake handshake = {.on_openssl = TRUE, .insisted = VERSION_ANY};
    TlsVersions least = version_of(tls, "tls_min_version", &handshake.least);
    handshake.versions = handshake_range(least, version_of(tls, "tls_max_version", &handshake.most));
    handshake.groups = choose(tls, "ecdh_curve", "prime256v1");
    if (!*handshake.groups.text && !is_unresolved(tls, "ecdh_curve"))
        handshake.groups.text = NULL;
    handshake.ciphers = choose(tls, "cipher_list", NULL);
    const Setting *cache = tree_section(tls, "cache");
    if (is_one_of(cache, "enable", YES) || is_unresolved(cache, "enable"))
        handshake.resumption = place_at(tls->place, tree_place(cache, "enable").line);
    Certificates own = judge_file(audit, tls, "certificate_file", is_client ? USE_CLIENT : USE_SERVER);
    handshake.no_rsa_key = !is_client && !own.may_be_rsa;
    if (freeradius_find(tls, "realm_dir"))
        audit_report(audit, tree_place(tls, "realm_dir"), "unknown-certificate", "Each realm has a chain of its own.");
    return handshake;
}

/* A method names a tls-config section; without that it takes the section "tls", as in version 2. */
static void judge_tls_method(Audit *audit, const Setting *eap, const Setting *method, gboolean is_inner)
{
    const char *name = text_of(method, "tls");
    const Setting *tls = name ? tree_labelled(eap, "tls-config", name) : tree_section(eap, "tls");
    if (!tls) {
        audit_report(audit, method->place, "unknown-setting", "This method's TLS settings are not in the file.");
        return;
    }
    Handshake handshake = read_tls(audit, tls, FALSE);
    const char *public_cas = judge_cas(audit, tls, USE_CLIENT_CA);
    if (!g_str_equal(method->name, "tls"))
        handshake.password = method->place;
    else if (public_cas)
        rules_judge_public_cas(audit, tree_place(tls, public_cas), "public-client-ca",
                               checks_further(tls) || freeradius_find(method, "virtual_server"));
    /* The keys come from the outer tunnel, which also hides this handshake. */
    if (!is_inner)
        handshake_add(audit, &handshake);
}

static void judge_eap(Audit *audit, const Setting *eap, gboolean is_inner)
{
    gboolean has_tls = FALSE;
    for (guint i = 0; i < eap->children->len; i++) {
        Setting *method = eap->children->pdata[i];
        /* Tunnels need gtc and mschapv2 to be loaded, so those count only where they are offered first. */
        if (!method->children || names_list_has("tls-config gtc mschapv2", method->name))
            continue;
        method->place.name = g_intern_string(method->name);
        if (!is_inner)
            rules_judge_methods(audit, method->place, method->name);
        if (names_list_has(METHODS_WITH_TLS, method->name)) {
            has_tls = TRUE;
            judge_tls_method(audit, eap, method, is_inner);
        }
    }
    if (!is_inner && is_one_of(eap, "default_eap_type", "gtc mschapv2"))
        rules_judge_methods(audit, tree_place(eap, "default_eap_type"), text_of(eap, "default_eap_type"));
    for (guint i = 0; !has_tls && i < eap->children->len; i++) {
        const Setting *tls = eap->children->pdata[i];
        if (tls->children && g_str_equal(tls->name, "tls-config")) {
            Handshake handshake = read_tls(audit, tls, FALSE);
            judge_cas(audit, tls, USE_CLIENT_CA);
            handshake_add(audit, &handshake);
        }
    }
}

/* A listener asks for no certificate by default, and nothing but check_cert_cn checks a home server's name. */
static void judge_radsec(Audit *audit, Setting *tls, gboolean is_client)
{
    tls->place.name = g_intern_static_string("RadSec");
    tls->place.part = "radius";
    Handshake handshake = read_tls(audit, tls, is_client);
    handshake.is_radsec = TRUE;
    audit_hold(audit, tls->place, (Asset){ASSET_PROTOCOL, "RadSec"});
    handshake_add(audit, &handshake);
    const char *public_cas = judge_cas(audit, tls, is_client ? USE_SERVER_CA : USE_CLIENT_CA);
    if (!is_client && !is_one_of(tls, "require_client_cert", YES) && !tree_any(tls, "psk_identity psk_query"))
        audit_report_change(audit, tree_place(tls, "require_client_cert"), "radsec-open-peer",
                            "A client is known by its address alone.", "require_client_cert = yes");
    if (public_cas)
        rules_judge_public_cas(audit, tree_place(tls, public_cas), "radsec-open-peer",
                               checks_further(tls) || freeradius_find(tls, "check_cert_cn"));
}

/* A client, a home server, or a realm that names its own. The default is "no" up to 3.2.4 and then "auto", which gives
 * way to the first packet that lacks the attribute. */
static void judge_peer(Audit *audit, Setting *peer, const Setting *security)
{
    peer->place.name = intern_printf("%s %s", peer->name, peer->value ? peer->value : "");
    gboolean is_realm = g_str_equal(peer->name, "realm");
    if ((is_realm && !freeradius_find(peer, "authhost")) || is_one_of(peer, "proto", "tls") ||
        is_one_of(peer, "type", "acct coa") ||
        (!freeradius_find(peer, "secret") && !freeradius_find(peer, "$template")))
        return;
    rules_judge_radius(audit, tree_place(peer, "secret"),
                       is_unresolved(peer, "secret") ? NULL : text_of(peer, "secret"));
    const Setting *owner = freeradius_find(peer, REQUIRE) ? peer : security;
    if (is_realm)
        audit_report_change(audit, peer->place, "no-message-authenticator", "A realm with authhost cannot require it.",
                            "# Move authhost and secret into a home_server section, with:\n" REQUIRE " = yes");
    else if (is_unresolved(owner, REQUIRE))
        audit_report(audit, tree_place(owner, REQUIRE), "unknown-setting", REQUIRE " needs a variable.");
    else if (!is_one_of(owner, REQUIRE, YES))
        audit_report(audit, tree_place(peer, REQUIRE), "no-message-authenticator",
                     is_one_of(owner, REQUIRE, "no false off 0")
                         ? NULL
                         : "Nothing here requires it: the default is no, and from 3.2.5 auto, which any packet "
                           "without it can turn off.");
}

static void note_peers_elsewhere(Audit *audit, const Setting *section)
{
    const char *name = is_one_of(section, "read_clients", YES)                                     ? "read_clients"
                       : freeradius_find(section, "dynamic_clients")                               ? "dynamic_clients"
                       : g_str_equal(section->name, "proxy") && is_one_of(section, "dynamic", YES) ? "dynamic"
                                                                                                   : NULL;
    if (name)
        audit_report(audit, tree_place(section, name), "unknown-setting",
                     "More peers, with their secrets, are loaded at run time.");
}

/* Gives how many sections were judged. */
static guint judge_sections(Audit *audit, const Setting *parent, const Setting *security, GHashTable *inner_modules)
{
    guint judged = 0;
    for (guint i = 0; i < parent->children->len; i++) {
        Setting *section = parent->children->pdata[i];
        if (!section->children || section->unresolved)
            continue;
        const char *name = section->name;
        Setting *tls = names_list_has("listen home_server", name) ? freeradius_section(section, "tls") : NULL;
        note_peers_elsewhere(audit, section);
        if (tls) {
            judge_radsec(audit, tls, g_str_equal(name, "home_server"));
        } else if (g_str_equal(name, "eap") && (!parent->parent || g_str_equal(parent->name, "modules"))) {
            judge_eap(audit, section, g_hash_table_contains(inner_modules, section));
        } else if (names_list_has("client home_server realm", name)) {
            judge_peer(audit, section, security);
        } else {
            judged += names_list_has("modules server clients", name)
                          ? judge_sections(audit, section, security, inner_modules)
                          : 0;
            continue;
        }
        judged++;
    }
    return judged;
}

gboolean freeradius_read(Audit *audit, Site place, char *text, GError **error)
{
    g_autoptr(Setting) root = freeradius_parse(audit, place, text, error);
    if (!root)
        return FALSE;
    g_autoptr(GHashTable) inner_modules = freeradius_find_inner_modules(root);
    if (judge_sections(audit, root, tree_section(root, "security"), inner_modules) == 0)
        audit_report(audit, place, "unknown-setting", "The file has no eap, client, home_server or RadSec section.");
    return TRUE;
}
