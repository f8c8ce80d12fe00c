/* wpa_supplicant.conf, as wpa_supplicant 2.10 reads it (src/utils/config.c, src/eap_peer/eap_tls_common.c). */
#include "base/names.h"
#include "config/releases.h"
#include "config/wpa_supplicant/supplicants.h"

#define BLOB "blob-base64-"
#define PINNED "hash://server/sha256/"

static char *without_comment(char *line)
{
    for (char *at = line; *at; at++) {
        char *close = *at == '"' ? strchr(at + 1, '"') : NULL;
        if (*at == '#') {
            *at = '\0';
            break;
        }
        at = close ? close : at;
    }
    return g_strstrip(line);
}

static void decode_hex(char *value)
{
    gsize length = strlen(value);
    if (length % 2 || strspn(value, "0123456789abcdefABCDEF") != length)
        return;
    for (gsize i = 0; i < length; i += 2)
        value[i / 2] = (char)(g_ascii_xdigit_value(value[i]) << 4 | g_ascii_xdigit_value(value[i + 1]));
    value[length / 2] = '\0';
}

/* A text is "quoted", P"escaped" or hexadecimal. wpa_supplicant reads up to the last quote, but where two settings
 * share a line that would take a password for a name, and print it. */
static void add_setting(Setting *section, const char *name, char *value, Location where)
{
    gboolean escaped = g_str_has_prefix(value, "P\"");
    char *open = value + escaped, *close = *open ? strchr(open + 1, '"') : NULL;
    if (g_str_equal(value, "NULL")) {
        if (tree_find(section, name))
            g_hash_table_remove(section->values, name);
        return;
    }
    if (*open == '"' && close) {
        *close = '\0';
        value = open + 1;
    } else if (names_list_has("ssid phase1 phase2 ca_cert ca_path client_cert private_key private_key_passwd "
                              "domain_match domain_suffix_match altsubject_match openssl_ciphers",
                              name)) {
        decode_hex(value);
    }
    g_autofree char *plain = escaped && !g_str_has_suffix(value, "\\") ? g_strcompress(value) : NULL;
    tree_add(section, name, plain ? plain : value, where, LAST_COUNTS);
}

gboolean wpa_supplicant_parse(ConfigFiles *files, Setting *root, char *text, GError **error)
{
    Setting *section = root;
    root->where.line = 1;
    g_autoptr(GString) blob = g_string_new(NULL);
    for (guint number = 1; text; number++) {
        char *line = without_comment(strsep(&text, "\n")), *equals = strchr(line, '=');
        Location where = location_at(root->where, number);
        if (section != root && g_str_equal(line, "}")) {
            section->value = g_strdup(blob->str);
            g_string_truncate(blob, 0);
            section = root;
        } else if (g_str_has_prefix(section->name, BLOB)) {
            g_string_append(blob, line);
        } else if (equals) {
            *equals = '\0';
            gboolean has_space = equals > line && g_ascii_isspace(equals[-1]);
            const char *fault = g_str_equal(section->name, "network")
                                    ? wpa_supplicant_check_line(g_strchomp(line), has_space, equals + 1)
                                    : NULL;
            if (fault)
                config_note(files, FACT_FAULT, where, fault);
            gboolean opens = g_str_equal(g_strchug(equals + 1), "{");
            if (!opens && names_list_has("network cred", g_strchomp(line)))
                return error_input(error, "%s:%u: wpa_supplicant takes nothing after the brace of a block", where.file,
                                   number);
            if (opens && section != root)
                break;
            if (opens)
                section = tree_add_section(root, g_strchomp(line), NULL, where);
            else
                add_setting(section, g_strchomp(line), equals + 1, where);
        } else if (*line) {
            return error_input(error, "%s:%u: wpa_supplicant expects NAME=VALUE here", where.file, number);
        }
    }
    return section == root ||
           error_input(error, "%s:%u: this block has no closing brace", root->where.file, section->where.line);
}

TlsEndpoint wpa_supplicant_defaults(ConfigFacts *facts, Location where)
{
    TlsEndpoint endpoint = endpoint_new(where);
    endpoint.versions = VERSION_BEFORE_1_3;
    /* Debian's build sets its minimum to TLS 1.0 after OpenSSL has read MinProtocol. */
    endpoint.forced = VERSION_BEFORE_1_3;
    endpoint.is_client = TRUE;
    endpoint.ciphers.text = releases_value(facts, "wpa_supplicant", "default_ciphers");
    endpoint.on_openssl = TRUE;
    return endpoint;
}

#define TLS13_ONLY "tls_disable_tlsv1_0=1 tls_disable_tlsv1_1=1 tls_disable_tlsv1_2=1 tls_disable_tlsv1_3=0"

/* The line with these words added, and without those that they replace, Suite B's, or those that are a secret. */
static const char *rewrite_phase1(const char *phase1, const char *dropped, const char *added)
{
    g_autoptr(GString) line = g_string_new("phase1=\"");
    g_auto(GStrv) words = g_strsplit_set(phase1, " \t,", -1);
    for (char **word = words; *word; word++)
        if (**word && !g_str_has_prefix(*word, dropped) && !g_str_has_prefix(*word, "pin=") &&
            !g_str_has_prefix(*word, "tls_suiteb"))
            g_string_append_printf(line, "%s ", *word);
    return intern_printf("%s%s\"", line->str, added);
}

/* Where a flag is both set and cleared, it is cleared, whatever the order. */
static gboolean has_flag(const char *phase1, const char *name)
{
    return strstr(phase1, intern_printf("%s=1", name)) && !strstr(phase1, intern_printf("%s=0", name));
}

/* The change must leave no gap below TLS 1.3. */
static const char *allow_tls13(const char *phase1, TlsVersions versions)
{
    if (!(versions & VERSION_1_2))
        return rewrite_phase1(phase1, "tls_disable_tlsv1_", TLS13_ONLY);
    if ((versions & VERSION_1_0) && !(versions & VERSION_1_1))
        return rewrite_phase1(phase1, "tls_disable_tlsv1_",
                              "tls_disable_tlsv1_0=1 tls_disable_tlsv1_1=1 tls_disable_tlsv1_3=0");
    return rewrite_phase1(phase1, "tls_disable_tlsv1_3", "tls_disable_tlsv1_3=0");
}

static void read_endpoint(ConfigFacts *facts, const Setting *network, const char *phase1, ClientProfile *profile)
{
    TlsEndpoint *endpoint = &profile->endpoint;
    TlsVersions named = 0;
    for (guint minor = 0; minor <= 3; minor++) {
        if (has_flag(phase1, intern_printf("tls_disable_tlsv1_%u", minor)))
            endpoint->versions &= ~(1U << minor);
        named |= strstr(phase1, intern_printf("tls_disable_tlsv1_%u=0", minor)) ? 1U << minor : 0;
    }
    endpoint->versions |= named;
    endpoint->most.is_default = !strstr(phase1, "tls_disable_tlsv1_3=") && (endpoint->versions & VERSION_1_2);
    if (g_str_equal(network->where.format, "wpa_supplicant")) {
        endpoint->most.rewritten = allow_tls13(phase1, endpoint->versions);
        endpoint->least.rewritten = rewrite_phase1(phase1, "tls_disable_tlsv1_", TLS13_ONLY);
    }
    gboolean is_suite_b = has_flag(phase1, "tls_suiteb") || has_flag(phase1, "tls_suiteb_no_ecdh");
    if (is_suite_b)
        endpoint->groups = (Choice){endpoint->groups.where, "P-384", .rewritten = endpoint->most.rewritten};
    const Setting *root = network->parent, *owner = tree_find(network, "openssl_ciphers") ? network : root;
    endpoint->ciphers.where = network->where;
    if (tree_find(owner, "openssl_ciphers"))
        endpoint->ciphers =
            (Choice){tree_location(owner, "openssl_ciphers"), g_intern_string(tree_text(owner, "openssl_ciphers"))};
    endpoint->no_rsa_key = is_suite_b && !tree_find(network, "openssl_ciphers");
    if (g_strcmp0(tree_text(root, "fast_reauth"), "0") != 0)
        endpoint->resumption = tree_location(root, "fast_reauth");
    wpa_supplicant_settle_versions(facts, profile, named, is_suite_b);
}

/* `password` names the setting that opens PKCS#12, or is NULL. */
static Certificates describe_certificate(ConfigFacts *facts, const Setting *network, const char *names,
                                         CertificateUse use, const char *password)
{
    const Setting *setting = tree_any(network, names);
    if (!setting)
        return (Certificates){0};
    Location where = tree_location(network, setting->name);
    const char *value = setting->value;
    password = password ? tree_text(network, password) : NULL;
    const Setting *blob = g_str_has_prefix(value, "blob://")
                              ? tree_section(network->parent, intern_printf(BLOB "%s", value + strlen("blob://")))
                              : NULL;
    if (blob)
        return certificates_add_base64(facts, where, use, blob->value, password);
    if (!g_str_has_prefix(value, PINNED))
        return certificates_add_file(facts, where, use, g_str_has_suffix(setting->name, "_id") ? "pkcs11:" : value,
                                     password);
    certificates_add_thumbprint(facts, where, value + strlen(PINNED));
    return (Certificates){0};
}

static void read_trust(ConfigFacts *facts, const Setting *network, ClientProfile *profile)
{
    const Setting *ca = tree_any(network, "ca_cert ca_path ca_cert_id");
    Certificates in_file = describe_certificate(facts, network, "ca_cert ca_cert_id", USE_SERVER_CA, NULL);
    Certificates in_folder = describe_certificate(facts, network, "ca_path", USE_SERVER_CA, NULL);
    profile_set_cas(profile, in_file, in_folder);
    profile->trust = ca ? tree_location(network, ca->name) : network->where;
    if (g_str_equal(network->name, "cred"))
        profile->trust.format = "wpa_supplicant-cred";
    profile->validates = ca && !g_str_has_prefix(ca->value, "probe://");
    profile->pins_server = ca && g_str_has_prefix(ca->value, PINNED);
    profile_check_names(profile, MATCH_SUBSTRING, tree_text(network, "subject_match"));
    profile_check_names(profile, MATCH_SUFFIX, tree_text(network, "domain_suffix_match"));
    profile_check_names(profile, MATCH_EXACT, tree_text(network, "domain_match"));
    profile_check_names(profile, MATCH_EXACT, tree_text(network, "altsubject_match"));
    profile_set_certificate(profile, describe_certificate(facts, network, "client_cert cert_id private_key key_id",
                                                          USE_CLIENT, "private_key_passwd"));
    describe_certificate(facts, network, "ca_cert2 ca_path2 ca_cert2_id", USE_SERVER_CA, NULL);
    describe_certificate(facts, network, "client_cert2 cert2_id private_key2 key2_id", USE_CLIENT,
                         "private_key2_passwd");
}

/* Only TTLS heeds autheap=; with no inner method named, any is accepted. */
static gboolean inner_is_certificate(const char *methods, const char *phase2)
{
    g_auto(GStrv) words = g_strsplit_set(phase2 ? phase2 : "", " \t", -1);
    for (char **word = words; *word; word++)
        if (g_str_has_prefix(*word, "auth") && !g_str_has_suffix(*word, "=TLS"))
            return FALSE;
    return g_strv_contains((const char *const *)words,
                           names_list_has_any(methods, "peap fast teap") ? "auth=TLS" : "autheap=TLS");
}

static gboolean is_enterprise(const Setting *network)
{
    const char *management = tree_text(network, "key_mgmt");
    if (!management)
        return g_str_equal(network->name, "cred") || tree_any(network, "eap identity");
    return strstr(management, "EAP") || strstr(management, "IEEE8021X") || strstr(management, "FILS");
}

/* With no eap line the server picks among the methods that the credentials allow. For a cred block wpa_supplicant
 * picks, and takes a password only into a tunnel (interworking.c). */
static const char *methods_of(const Setting *network)
{
    if (tree_any(network, "eap"))
        return tree_text(network, "eap");
    if (tree_any(network, "password"))
        return g_str_equal(network->name, "cred") ? "peap ttls" : "md5 leap mschapv2 peap ttls";
    return tree_any(network, "private_key key_id") ? "tls" : tree_any(network, "imsi pcsc") ? "sim aka" : "peap ttls";
}

void wpa_supplicant_describe_network(ConfigFacts *facts, Setting *network)
{
    network->where.name = g_intern_string(tree_text_or(network, "ssid realm id_str", network->where.name));
    if (!is_enterprise(network)) {
        facts_add(facts, FACT_NO_8021X, network->where, NULL);
        return;
    }
    const char *phase1 = tree_text_or(network, "phase1", "");
    ClientProfile profile = profile_new(tree_location(network, "eap"));
    profile.methods = methods_of(network);
    profile.inner = tree_location(network, tree_find(network, "phase2") ? "phase2" : "eap");
    profile.inner_is_certificate = inner_is_certificate(profile.methods, tree_text(network, "phase2"));
    profile.endpoint = wpa_supplicant_defaults(facts, tree_location(network, "phase1"));
    if (names_list_has_any(profile.methods, METHODS_WITH_TLS)) {
        read_trust(facts, network, &profile);
        read_endpoint(facts, network, phase1, &profile);
        if (g_str_equal(network->where.format, "wpa_supplicant"))
            wpa_supplicant_find_faults(facts, network, profile.methods);
    }
    if (strstr(phase1, "fast_provisioning=1") || strstr(phase1, "fast_provisioning=3"))
        profile.anonymous = tree_location(network, "phase1");
    profile_add(facts, &profile);
    if (g_strcmp0(tree_text(network, "key_mgmt"), "IEEE8021X") != 0)
        facts_add(facts, FACT_ACCEPTED_WIFI_CIPHERS, tree_location(network, "pairwise"),
                  tree_text_or(network, "pairwise", "CCMP"));
}

void wpa_supplicant_describe(ConfigFacts *facts, Setting *root)
{
    for (Setting *section = tree_first(root); section; section = section->next)
        if (section->children && names_list_has("network cred", section->name))
            wpa_supplicant_describe_network(facts, section);
}
