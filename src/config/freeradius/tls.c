/* FreeRADIUS's eap modules and RadSec sections. */
#include "base/names.h"
#include "config/freeradius/syntax.h"
#include "config/freeradius/tunnels.h"
#include "config/releases.h"

static const Feature tunnels_on_tls13 = {"freeradius", "tunnels_on_tls13"}, teap = {"freeradius", "teap"};
static const Feature tls12_by_default = {"freeradius", "tls12_by_default"};

static Choice choose(const Setting *section, const char *name, const char *fallback)
{
    const char *text = freeradius_text(section, name);
    return (Choice){tree_location(section, name), g_intern_string(text ? text : fallback), !text};
}

static const char *path_of(const ConfigFacts *facts, const Setting *tls, const char *name)
{
    return freeradius_locate(facts->files, tls, freeradius_text(tls, name));
}

static Certificates describe_file(ConfigFacts *facts, const Setting *tls, const char *name, CertificateUse use)
{
    const char *path = path_of(facts, tls, name);
    if (path && *path)
        return certificates_add_file(facts, tree_location(tls, name), use, path, NULL);
    if (freeradius_is_unresolved(tls, name))
        facts_add(facts, FACT_UNKNOWN_CERTIFICATE, tree_location(tls, name),
                  "Its path needs a variable from the environment or from radiusd.conf.");
    return (Certificates){.may_be_rsa = TRUE};
}

static gboolean lacks(ConfigFacts *facts, const Setting *section, Feature feature)
{
    return releases_have(facts, section->where, feature) == SUPPORT_NONE;
}

static void add_no_start(ConfigFacts *facts, Location where, const char *why)
{
    facts_add(facts, FACT_FAULT, where, intern_printf("FreeRADIUS does not start: %s.", why));
}

/* Returns the version that the setting `name` gives, or 0 where it cannot be resolved. Sets `choice`. */
static TlsVersions version_of(ConfigFacts *facts, const Setting *tls, const char *name, TlsVersions fallback,
                              Choice *choice)
{
    *choice = choose(tls, name, NULL);
    if (freeradius_is_unresolved(tls, name))
        return 0;
    if (!choice->text || !*choice->text)
        return fallback;
    if (names_list_has("1.0 1.1 1.2 1.3", choice->text))
        return endpoint_version(choice->text);
    add_no_start(facts, choice->where, intern_printf("%s must be 1.0, 1.1, 1.2 or 1.3", name));
    return fallback;
}

static TlsVersions read_versions(ConfigFacts *facts, const Setting *tls, TlsEndpoint *endpoint)
{
    static const char *const switches[] = {"disable_tlsv1", "disable_tlsv1_1", "disable_tlsv1_2"};
    gboolean starts_low =
        g_strcmp0(freeradius_text(tls, "tls_min_version"), "") == 0 || lacks(facts, tls, tls12_by_default);
    TlsVersions least =
        version_of(facts, tls, "tls_min_version", starts_low ? VERSION_1_0 : VERSION_1_2, &endpoint->least);
    TlsVersions most = version_of(facts, tls, "tls_max_version", VERSION_1_2, &endpoint->most);
    if (most && least > most) {
        add_no_start(facts, endpoint->least.is_default ? endpoint->most.where : endpoint->least.where,
                     "tls_min_version is above tls_max_version, where each is 1.2 unless it is set");
        least = most;
    }
    for (guint i = 0; least && !lacks(facts, tls, tls12_by_default) && i < G_N_ELEMENTS(switches); i++)
        if (freeradius_is(tls, switches[i], FREERADIUS_YES) && least <= 1U << i)
            add_no_start(facts, tree_location(tls, switches[i]),
                         intern_printf("%s contradicts tls_min_version", switches[i]));
    return endpoint_range(least, most);
}

/* Adds the CAs. Returns the setting that names public ones, or zeros. */
static Location describe_cas(ConfigFacts *facts, const Setting *tls, CertificateUse use)
{
    gboolean in_file = describe_file(facts, tls, "ca_file", use).has_public;
    gboolean in_folder = describe_file(facts, tls, "ca_path", use).has_public;
    return in_file || in_folder ? tree_location(tls, in_file ? "ca_file" : "ca_path") : (Location){0};
}

static gboolean checks_further(const Setting *tls)
{
    return freeradius_find(tls, "check_cert_issuer") || freeradius_find(tree_section(tls, "verify"), "client");
}

static TlsEndpoint read_tls(ConfigFacts *facts, const Setting *tls, gboolean is_client, gboolean swaps_certificate)
{
    TlsEndpoint endpoint = {.on_openssl = TRUE, .forced = VERSION_ANY};
    endpoint.versions = read_versions(facts, tls, &endpoint);
    endpoint.groups = choose(tls, "ecdh_curve", releases_value(facts, "freeradius", "default_group"));
    if (!*endpoint.groups.text && !freeradius_is_unresolved(tls, "ecdh_curve"))
        endpoint.groups.text = NULL;
    endpoint.ciphers = choose(tls, "cipher_list", NULL);
    if (endpoint.ciphers.text && g_str_has_prefix(endpoint.ciphers.text, "PROFILE="))
        facts_assume(facts, "PROFILE=SYSTEM is read by the OpenSSL of Red Hat, Fedora or SUSE, and stands for its "
                            "default ciphers. On any other, FreeRADIUS does not start with it.");
    if (!lacks(facts, tls, (Feature){"freeradius", "sigalgs_list"}))
        endpoint.signatures = choose(tls, "sigalgs_list", NULL);
    const Setting *cache = freeradius_section(tls, "cache");
    if (freeradius_is(cache, "enable", FREERADIUS_YES) || freeradius_is_unresolved(cache, "enable"))
        endpoint.resumption = location_at(tls->where, tree_location(cache, "enable").line);
    Certificates own = describe_file(facts, tls, "certificate_file", is_client ? USE_CLIENT : USE_SERVER);
    private_key_check(facts, tree_location(tls, "private_key_file"), path_of(facts, tls, "private_key_file"),
                      path_of(facts, tls, "certificate_file"));
    endpoint.certificate = tree_location(tls, "certificate_file");
    endpoint.has_post_quantum_certificate = own.has_post_quantum;
    /* A policy can give a session another certificate, and so can realm_dir. */
    if (!is_client && !freeradius_find(tls, "realm_dir") && !swaps_certificate)
        endpoint.keys = own.key;
    endpoint.rsa_bits = own.key == KEY_RSA ? own.key_bits : 0;
    endpoint.no_rsa_key = !is_client && !own.may_be_rsa && endpoint.keys;
    if (freeradius_find(tls, "realm_dir"))
        facts_add(facts, FACT_UNKNOWN_CERTIFICATE, tree_location(tls, "realm_dir"),
                  "Each realm has a chain of its own.");
    else if (swaps_certificate)
        facts_add(facts, FACT_UNKNOWN_CERTIFICATE, endpoint.certificate,
                  "A policy sets TLS-Session-Cert-File to another chain.");
    return endpoint;
}

static void limit_to_tls12(ConfigFacts *facts, const Setting *method, TlsEndpoint *endpoint)
{
    g_autofree char *name = g_ascii_strup(method->name, -1);
    gboolean is_old = names_list_has("peap ttls", method->name) && lacks(facts, method, tunnels_on_tls13);
    if (!is_old && !names_list_has("fast teap", method->name))
        return;
    const char *why =
        intern_printf("FreeRADIUS %sruns %s on TLS 1.2 at most.",
                      is_old ? intern_printf("before %s ", releases_since(facts, tunnels_on_tls13)) : "", name);
    if (endpoint->versions == VERSION_1_3)
        facts_add(facts, FACT_FAULT, method->where, intern_printf("%s tls_min_version rules that out.", why));
    endpoint->versions =
        endpoint->versions & VERSION_BEFORE_1_3 ? endpoint->versions & VERSION_BEFORE_1_3 : VERSION_1_2;
    endpoint->no_tls13 = why;
    endpoint->most.where = method->where;
    if (g_str_equal(method->name, "fast") && freeradius_find(method, "cipher_list"))
        endpoint->ciphers = choose(method, "cipher_list", NULL);
}

/* Whether it has no include or template, which could hold a missing section. */
static gboolean is_whole(const Setting *eap)
{
    return !tree_any(eap, "$INCLUDE $template");
}

/* A method names a tls-config section; without that it takes the section "tls", as in version 2. */
static void describe_tls_method(ConfigFacts *facts, const Setting *eap, const Setting *method,
                                const VirtualServers *servers)
{
    const char *name = freeradius_text(method, "tls");
    const Setting *tls = name ? tree_labelled(eap, "tls-config", name) : tree_section(eap, "tls");
    if (!tls && name && *name && eap->parent->parent && is_whole(eap)) {
        add_no_start(facts, tree_location(method, "tls"), "no tls-config section has this name");
        return;
    }
    if (!tls) {
        facts_add(facts, FACT_UNKNOWN_SETTING, method->where, "This method's TLS settings are not in the file.");
        return;
    }
    TlsEndpoint endpoint = read_tls(facts, tls, FALSE, servers->swaps_certificate);
    PeerTrust trust = {.public_cas = describe_cas(facts, tls, USE_CLIENT_CA)};
    trust.checks_more = checks_further(tls) || freeradius_find(method, "virtual_server");
    if (!g_str_equal(method->name, "tls"))
        endpoint.password = method->where;
    else
        endpoint_add_trust(facts, trust);
    limit_to_tls12(facts, method, &endpoint);
    /* The keys come from the outer tunnel, which also hides this handshake. */
    if (!g_hash_table_contains(servers->inner_modules, eap))
        endpoint_add(facts, &endpoint);
}

static gboolean has_method(const Setting *eap, const char *name)
{
    for (const Setting *method = tree_first(eap); method; method = method->next)
        if (method->children && g_ascii_strcasecmp(method->name, name) == 0)
            return TRUE;
    return FALSE;
}

/* A module that stands alone in a file may be an excerpt, so only what it says counts against it. */
static void check_methods_load(ConfigFacts *facts, const Setting *eap)
{
    const char *first = freeradius_text(eap, "default_eap_type");
    gboolean lacks_first = first ? *first && !has_method(eap, first) : eap->parent->parent && !has_method(eap, "md5");
    if (lacks_first && is_whole(eap))
        add_no_start(facts, tree_location(eap, "default_eap_type"),
                     "default_eap_type, which is md5 unless it is set, names a method that has no section");
    if (tree_section(eap, "teap") && lacks(facts, eap, teap))
        add_no_start(facts, tree_section(eap, "teap")->where,
                     intern_printf("it has TEAP only from %s", releases_since(facts, teap)));
}

/* A client picks any of the module's methods by a Nak (RFC 3748 section 5.3), those meant for the tunnel too. */
static void describe_tunnel_method(ConfigFacts *facts, const Setting *eap, const Setting *method,
                                   const VirtualServers *servers)
{
    gboolean is_default = freeradius_is(eap, "default_eap_type", method->name);
    gboolean is_limited = g_hash_table_lookup(servers->limits_methods, eap->value ? eap->value : eap->name) != NULL;
    const Setting *inner = tree_labelled(eap->parent, "eap", "inner-eap");
    /* A second module of that name would stop the server. */
    gboolean is_redundant = (is_default || !is_limited) && g_hash_table_contains(servers->inner_modules, inner);
    if (is_default && !is_redundant) {
        facts_add(facts, FACT_EAP_METHODS, tree_location(eap, "default_eap_type"), method->name);
        return;
    }
    Fact *fact = facts_add(facts, FACT_INNER_METHOD, method->where, method->name);
    fact->inner_method.is_redundant = is_redundant;
    fact->inner_method.has_policy = is_limited;
}

void freeradius_describe_eap(ConfigFacts *facts, const Setting *eap, const VirtualServers *servers)
{
    gboolean is_inner = g_hash_table_contains(servers->inner_modules, eap);
    gboolean has_tls = FALSE;
    gboolean ignores_leap = releases_have(facts, eap->where, (Feature){"freeradius", "ignores_leap"}) == SUPPORT_ALL;
    check_methods_load(facts, eap);
    for (Setting *method = tree_first(eap); method; method = method->next) {
        if (!method->children || names_list_has("tls-config disable", method->name) ||
            (ignores_leap && g_str_equal(method->name, "leap")))
            continue;
        method->where.name = g_intern_string(method->name);
        if (!is_inner && names_list_has("gtc mschapv2", method->name))
            describe_tunnel_method(facts, eap, method, servers);
        else if (!is_inner)
            facts_add(facts, FACT_EAP_METHODS, method->where, method->name);
        if (names_list_has(METHODS_WITH_TLS, method->name)) {
            has_tls = TRUE;
            describe_tls_method(facts, eap, method, servers);
        }
    }
    for (const Setting *tls = tree_first(eap); !has_tls && tls; tls = tls->next) {
        if (tree_is(tls, "tls-config")) {
            TlsEndpoint endpoint = read_tls(facts, tls, FALSE, servers->swaps_certificate);
            describe_cas(facts, tls, USE_CLIENT_CA);
            endpoint_add(facts, &endpoint);
        }
    }
}

/* A listener asks for no certificate by default, and nothing but check_cert_cn checks a home server's name. */
void freeradius_describe_radsec(ConfigFacts *facts, Setting *tls, gboolean is_client)
{
    tls->where.name = g_intern_static_string("RadSec");
    tls->where.part = "radius";
    TlsEndpoint endpoint = read_tls(facts, tls, is_client, FALSE);
    endpoint.is_radsec = TRUE;
    endpoint.is_to_home_server = is_client;
    facts_add(facts, FACT_RADSEC, tls->where, NULL);
    endpoint_add(facts, &endpoint);
    PeerTrust trust = {.is_radsec = TRUE, .checks_more = checks_further(tls) || freeradius_find(tls, "check_cert_cn")};
    trust.public_cas = describe_cas(facts, tls, is_client ? USE_SERVER_CA : USE_CLIENT_CA);
    if (!is_client && !freeradius_is(tls, "require_client_cert", FREERADIUS_YES) &&
        !tree_any(tls, "psk_identity psk_query"))
        trust.no_certificate =
            (Choice){tree_location(tls, "require_client_cert"), .rewritten = "require_client_cert = yes"};
    endpoint_add_trust(facts, trust);
}
