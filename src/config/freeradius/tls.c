#include "config/freeradius/tls.h"

#include "base/names.h"
#include "commands/audit/certificates.h"
#include "commands/audit/private_key.h"
#include "commands/audit/releases.h"
#include "commands/audit/rules.h"
#include "config/freeradius/syntax.h"
#include "record/cell.h"

/* The first releases with TLS 1.3 for PEAP and TTLS, and with TEAP. */
#define SINCE_TUNNELS_ON_TLS13 "3.0.26"
#define SINCE_TEAP "3.2.4"

static Choice choose(const Setting *section, const char *name, const char *fallback)
{
    const char *text = freeradius_text(section, name);
    return (Choice){tree_place(section, name), g_intern_string(text ? text : fallback), !text};
}

static const char *path_of(const Audit *audit, const Setting *tls, const char *name)
{
    return freeradius_locate(audit, tls, freeradius_text(tls, name));
}

static Certificates judge_file(Audit *audit, const Setting *tls, const char *name, CertificateUse use)
{
    const char *path = path_of(audit, tls, name);
    if (path && *path)
        return certificates_judge_file(audit, tree_place(tls, name), use, path);
    if (freeradius_is_unresolved(tls, name))
        audit_report(audit, tree_place(tls, name), "unknown-certificate",
                     "Its path needs a variable from the environment or from radiusd.conf.");
    return (Certificates){.may_be_rsa = TRUE};
}

static gboolean is_before(Audit *audit, const Setting *section, const char *release)
{
    return releases_have(audit, section->place, PROGRAM_FREERADIUS, release) == ANSWER_NO;
}

static void report_no_start(Audit *audit, Site place, const char *why)
{
    audit_report(audit, place, "cannot-authenticate", intern_printf("FreeRADIUS does not start: %s.", why));
}

/* 0 where it cannot be resolved. */
static TlsVersions version_of(Audit *audit, const Setting *tls, const char *name, TlsVersions unsaid, Choice *choice)
{
    *choice = choose(tls, name, NULL);
    if (freeradius_is_unresolved(tls, name))
        return 0;
    if (!choice->text || !*choice->text)
        return unsaid;
    if (names_list_has("1.0 1.1 1.2 1.3", choice->text))
        return handshake_version(choice->text);
    report_no_start(audit, choice->place, intern_printf("%s must be 1.0, 1.1, 1.2 or 1.3", name));
    return unsaid;
}

static TlsVersions read_versions(Audit *audit, const Setting *tls, Handshake *handshake)
{
    static const char *const switches[] = {"disable_tlsv1", "disable_tlsv1_1", "disable_tlsv1_2"};
    gboolean starts_low =
        g_strcmp0(freeradius_text(tls, "tls_min_version"), "") == 0 || is_before(audit, tls, "3.0.22");
    TlsVersions least =
        version_of(audit, tls, "tls_min_version", starts_low ? VERSION_1_0 : VERSION_1_2, &handshake->least);
    TlsVersions most = version_of(audit, tls, "tls_max_version", VERSION_1_2, &handshake->most);
    if (most && least > most) {
        report_no_start(audit, handshake->least.unsaid ? handshake->most.place : handshake->least.place,
                        "tls_min_version is above tls_max_version, where each is 1.2 unless it is set");
        least = most;
    }
    for (guint i = 0; least && !is_before(audit, tls, "3.0.22") && i < G_N_ELEMENTS(switches); i++)
        if (freeradius_is(tls, switches[i], FREERADIUS_YES) && least <= 1U << i)
            report_no_start(audit, tree_place(tls, switches[i]),
                            intern_printf("%s contradicts tls_min_version", switches[i]));
    return handshake_range(least, most);
}

/* Judges the CAs. Gives the setting that names the public ones, or NULL. */
static const char *judge_cas(Audit *audit, const Setting *tls, CertificateUse use)
{
    gboolean in_file = judge_file(audit, tls, "ca_file", use).has_public;
    gboolean in_folder = judge_file(audit, tls, "ca_path", use).has_public;
    return in_file ? "ca_file" : in_folder ? "ca_path" : NULL;
}

static gboolean checks_further(const Setting *tls)
{
    return freeradius_find(tls, "check_cert_issuer") || freeradius_find(tree_section(tls, "verify"), "client");
}

static Handshake read_tls(Audit *audit, const Setting *tls, gboolean is_client, gboolean swaps_certificate)
{
    Handshake handshake = {.on_openssl = TRUE, .insisted = VERSION_ANY};
    handshake.versions = read_versions(audit, tls, &handshake);
    handshake.groups = choose(tls, "ecdh_curve", "prime256v1");
    if (!*handshake.groups.text && !freeradius_is_unresolved(tls, "ecdh_curve"))
        handshake.groups.text = NULL;
    handshake.ciphers = choose(tls, "cipher_list", NULL);
    if (handshake.ciphers.text && g_str_has_prefix(handshake.ciphers.text, "PROFILE="))
        audit_assume(audit, "PROFILE=SYSTEM is read by the OpenSSL of Red Hat, Fedora or SUSE, and stands for its "
                            "default ciphers. On any other, FreeRADIUS does not start with it.");
    if (!is_before(audit, tls, "3.2.1"))
        handshake.signatures = choose(tls, "sigalgs_list", NULL);
    const Setting *cache = freeradius_section(tls, "cache");
    if (freeradius_is(cache, "enable", FREERADIUS_YES) || freeradius_is_unresolved(cache, "enable"))
        handshake.resumption = place_at(tls->place, tree_place(cache, "enable").line);
    Certificates own = judge_file(audit, tls, "certificate_file", is_client ? USE_CLIENT : USE_SERVER);
    private_key_check(audit, tree_place(tls, "private_key_file"), path_of(audit, tls, "private_key_file"),
                      path_of(audit, tls, "certificate_file"));
    handshake.certificate = tree_place(tls, "certificate_file");
    handshake.has_post_quantum_certificate = own.has_post_quantum;
    /* A policy can give a session another certificate, and so can realm_dir. */
    if (!is_client && !freeradius_find(tls, "realm_dir") && !swaps_certificate)
        handshake.keys = own.key;
    handshake.rsa_bits = own.key == KEY_RSA ? own.key_bits : 0;
    handshake.no_rsa_key = !is_client && !own.may_be_rsa && handshake.keys;
    if (freeradius_find(tls, "realm_dir"))
        audit_report(audit, tree_place(tls, "realm_dir"), "unknown-certificate", "Each realm has a chain of its own.");
    else if (swaps_certificate)
        audit_report(audit, handshake.certificate, "unknown-certificate",
                     "A policy sets TLS-Session-Cert-File to another chain.");
    return handshake;
}

static void hold_to_tls12(Audit *audit, const Setting *method, Handshake *handshake)
{
    g_autofree char *name = g_ascii_strup(method->name, -1);
    gboolean is_old = names_list_has("peap ttls", method->name) && is_before(audit, method, SINCE_TUNNELS_ON_TLS13);
    if (!is_old && !names_list_has("fast teap", method->name))
        return;
    const char *why = intern_printf("FreeRADIUS %sruns %s on TLS 1.2 at most.",
                                    is_old ? "before " SINCE_TUNNELS_ON_TLS13 " " : "", name);
    if (handshake->versions == VERSION_1_3)
        audit_report(audit, method->place, "cannot-authenticate",
                     intern_printf("%s tls_min_version rules that out.", why));
    handshake->versions =
        handshake->versions & VERSION_BEFORE_1_3 ? handshake->versions & VERSION_BEFORE_1_3 : VERSION_1_2;
    handshake->no_tls13 = why;
    handshake->most.place = method->place;
    if (g_str_equal(method->name, "fast") && freeradius_find(method, "cipher_list"))
        handshake->ciphers = choose(method, "cipher_list", NULL);
}

/* Else a section may be in a file that is missing. */
static gboolean is_whole(const Setting *eap)
{
    return !tree_any(eap, "$INCLUDE $template");
}

/* A method names a tls-config section; without that it takes the section "tls", as in version 2. */
static void judge_tls_method(Audit *audit, const Setting *eap, const Setting *method, const VirtualServers *servers)
{
    const char *name = freeradius_text(method, "tls");
    const Setting *tls = name ? tree_labelled(eap, "tls-config", name) : tree_section(eap, "tls");
    if (!tls && name && *name && eap->parent->parent && is_whole(eap)) {
        report_no_start(audit, tree_place(method, "tls"), "no tls-config section has this name");
        return;
    }
    if (!tls) {
        audit_report(audit, method->place, "unknown-setting", "This method's TLS settings are not in the file.");
        return;
    }
    Handshake handshake = read_tls(audit, tls, FALSE, servers->swaps_certificate);
    const char *public_cas = judge_cas(audit, tls, USE_CLIENT_CA);
    if (!g_str_equal(method->name, "tls"))
        handshake.password = method->place;
    else if (public_cas)
        rules_judge_public_cas(audit, tree_place(tls, public_cas), "public-client-ca",
                               checks_further(tls) || freeradius_find(method, "virtual_server"));
    hold_to_tls12(audit, method, &handshake);
    /* The keys come from the outer tunnel, which also hides this handshake. */
    if (!g_hash_table_contains(servers->inner_modules, eap))
        handshake_add(audit, &handshake);
}

static gboolean has_method(const Setting *eap, const char *name)
{
    for (guint i = 0; i < eap->children->len; i++) {
        const Setting *method = eap->children->pdata[i];
        if (method->children && g_ascii_strcasecmp(method->name, name) == 0)
            return TRUE;
    }
    return FALSE;
}

/* A module that stands alone in a file may be an excerpt, so only what it says counts against it. */
static void check_methods_load(Audit *audit, const Setting *eap)
{
    const char *first = freeradius_text(eap, "default_eap_type");
    gboolean lacks_first = first ? *first && !has_method(eap, first) : eap->parent->parent && !has_method(eap, "md5");
    if (lacks_first && is_whole(eap))
        report_no_start(audit, tree_place(eap, "default_eap_type"),
                        "default_eap_type, which is md5 unless it is set, names a method that has no section");
    if (tree_section(eap, "teap") && releases_have(audit, eap->place, PROGRAM_FREERADIUS, SINCE_TEAP) == ANSWER_NO)
        report_no_start(audit, tree_section(eap, "teap")->place, "it has TEAP only from " SINCE_TEAP);
}

/* A client picks any of the module's methods by a Nak (RFC 3748 section 5.3), those meant for the tunnel too. */
static void judge_tunnel_method(Audit *audit, const Setting *eap, const Setting *method, const VirtualServers *servers)
{
    gboolean is_default = freeradius_is(eap, "default_eap_type", method->name);
    gboolean is_limited = g_hash_table_lookup(servers->limits_methods, eap->value ? eap->value : eap->name) != NULL;
    const Setting *inner = tree_labelled(eap->parent, "eap", "inner-eap");
    /* A second module of that name would stop the server. */
    if ((is_default || !is_limited) && g_hash_table_contains(servers->inner_modules, inner))
        audit_report_change(audit, method->place, "password-without-tunnel",
                            "A client gets this method outside the tunnel, which has inner-eap and does not need it.",
                            audit_change(audit, method->place.format, "leap"));
    else if (is_default)
        rules_judge_methods(audit, tree_place(eap, "default_eap_type"), method->name);
    else if (is_limited)
        audit_report(
            audit, method->place, "unknown-setting",
            "Only a policy on EAP-Type may keep this method inside the tunnel. \"pqtoll probe\" shows if it does.");
    else
        audit_report_row(audit, method->place, "password-without-tunnel",
                         "A client that asks for this method by a Nak gets it outside the tunnel.",
                         "second-eap-instance", NULL);
}

void freeradius_judge_eap(Audit *audit, const Setting *eap, const VirtualServers *servers)
{
    gboolean is_inner = g_hash_table_contains(servers->inner_modules, eap);
    gboolean has_tls = FALSE;
    gboolean ignores_leap = releases_have(audit, eap->place, PROGRAM_FREERADIUS, "3.0.26") == ANSWER_YES;
    check_methods_load(audit, eap);
    for (guint i = 0; i < eap->children->len; i++) {
        Setting *method = eap->children->pdata[i];
        if (!method->children || names_list_has("tls-config disable", method->name) ||
            (ignores_leap && g_str_equal(method->name, "leap")))
            continue;
        method->place.name = g_intern_string(method->name);
        if (!is_inner && names_list_has("gtc mschapv2", method->name))
            judge_tunnel_method(audit, eap, method, servers);
        else if (!is_inner)
            rules_judge_methods(audit, method->place, method->name);
        if (names_list_has(METHODS_WITH_TLS, method->name)) {
            has_tls = TRUE;
            judge_tls_method(audit, eap, method, servers);
        }
    }
    for (guint i = 0; !has_tls && i < eap->children->len; i++) {
        const Setting *tls = eap->children->pdata[i];
        if (tls->children && g_str_equal(tls->name, "tls-config")) {
            Handshake handshake = read_tls(audit, tls, FALSE, servers->swaps_certificate);
            judge_cas(audit, tls, USE_CLIENT_CA);
            handshake_add(audit, &handshake);
        }
    }
}

/* A listener asks for no certificate by default, and nothing but check_cert_cn checks a home server's name. */
void freeradius_judge_radsec(Audit *audit, Setting *tls, gboolean is_client)
{
    tls->place.name = g_intern_static_string("RadSec");
    tls->place.part = "radius";
    Handshake handshake = read_tls(audit, tls, is_client, FALSE);
    handshake.is_radsec = TRUE;
    handshake.around_tls13 = is_client ? audit_change(audit, "freeradius", "tls13-to-home-server") : NULL;
    audit_hold(audit, tls->place, (Asset){ASSET_PROTOCOL, "RadSec"});
    handshake_add(audit, &handshake);
    const char *public_cas = judge_cas(audit, tls, is_client ? USE_SERVER_CA : USE_CLIENT_CA);
    if (!is_client && !freeradius_is(tls, "require_client_cert", FREERADIUS_YES) &&
        !tree_any(tls, "psk_identity psk_query"))
        audit_report_change(audit, tree_place(tls, "require_client_cert"), "radsec-open-peer",
                            "A client is known by its address alone.", "require_client_cert = yes");
    if (public_cas)
        rules_judge_public_cas(audit, tree_place(tls, public_cas), "radsec-open-peer",
                               checks_further(tls) || freeradius_find(tls, "check_cert_cn"));
}
