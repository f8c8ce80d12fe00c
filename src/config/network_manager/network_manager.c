/* A NetworkManager keyfile, by nm-settings-keyfile(5). NetworkManager hands its settings to wpa_supplicant, whose
 * defaults fill in the rest. */
#include "base/names.h"
#include "config/lines.h"
#include "config/wpa_supplicant/supplicants.h"

#define EMBEDDED "data:;base64,"

/* NMSetting8021xAuthFlags. The three lowest bits turn TLS 1.0 to 1.2 off, and three from bit 5 turn them on. */
enum { OFF_1_3 = 0x10, ON_SHIFT = 5, ON_1_3 = 0x100 };

/* GKeyFile reads the values, as in NetworkManager; this adds their lines. */
gboolean network_manager_parse(ConfigFiles *files G_GNUC_UNUSED, Setting *root, char *text, GError **error)
{
    /* GKeyFile's own error quotes the line, which may hold a password. */
    g_autoptr(GKeyFile) file = g_key_file_new();
    if (!g_key_file_load_from_data(file, text, strlen(text), G_KEY_FILE_NONE, NULL))
        return error_input(error, "%s has a line that is no [GROUP], KEY=VALUE or # comment", root->where.file);
    g_autofree char *name = g_key_file_get_string(file, "connection", "id", NULL);
    root->where.name = g_intern_string(name);
    Setting *group = NULL;
    for (KeyValueLines line = {text, root->where, .has_groups = TRUE}; lines_next_key_value(&line);) {
        if (line.group) {
            group = tree_section(root, line.group);
            group = group ? group : tree_add_section(root, line.group, NULL, line.where);
        } else if (line.value && tree_find(group, line.name)) {
            tree_find(group, line.name)->where = line.where;
        } else if (line.value && group) {
            g_autofree char *value = g_key_file_get_string(file, group->name, line.name, NULL);
            tree_add(group, line.name, value ? value : line.value, line.where, LAST_COUNTS);
        }
    }
    return TRUE;
}

static char *list_of(const Setting *group, const char *names)
{
    return g_strstrip(g_strdelimit(g_strdup(tree_text_or(group, names, "")), ";,", ' '));
}

/* A path, base64, or in old files a list of bytes that are a path or the certificate itself. `password` opens PKCS#12.
 */
static Certificates describe_certificate(ConfigFacts *facts, const Setting *group, const char *names,
                                         CertificateUse use, const char *password)
{
    const Setting *setting = tree_any(group, names);
    if (!setting)
        return (Certificates){0};
    Location where = tree_location(group, setting->name);
    const char *value = setting->value;
    gboolean is_list = strchr(value, ';') && value[strspn(value, G_CSET_DIGITS "; ")] == '\0';
    g_autoptr(GString) decoded = g_string_new(is_list ? "" : value);
    for (const char *at = value; is_list && *(at += strspn(at, "; ")); at += strspn(at, G_CSET_DIGITS))
        g_string_append_c(decoded, (char)g_ascii_strtoull(at, NULL, 10));
    g_autoptr(GBytes) bytes = g_bytes_new(decoded->str, decoded->len);
    if (g_str_has_prefix(value, EMBEDDED))
        return certificates_add_base64(facts, where, use, value + strlen(EMBEDDED), password);
    if (g_str_has_prefix(decoded->str, "file://"))
        return certificates_add_file(facts, where, use, decoded->str + strlen("file://"), password);
    if (is_list && *decoded->str != '/')
        return certificates_add(facts, where, use, bytes, "the embedded data");
    return certificates_add_file(facts, where, use, decoded->str, password);
}

static TlsEndpoint read_endpoint(ConfigFacts *facts, const Setting *group, guint flags)
{
    TlsEndpoint endpoint = wpa_supplicant_defaults(facts, tree_location(group, "phase1-auth-flags"));
    endpoint.versions = ((~flags | flags >> ON_SHIFT) & VERSION_BEFORE_1_3) | (flags & ON_1_3 ? VERSION_1_3 : 0);
    endpoint.most.is_default = !(flags & OFF_1_3) && (endpoint.versions & VERSION_1_2);
    /* The change must leave no gap below TLS 1.3. */
    guint below_gap = !(endpoint.versions & VERSION_1_2)   ? VERSION_1_0 | VERSION_1_1
                      : !(endpoint.versions & VERSION_1_1) ? VERSION_1_0
                                                           : 0;
    endpoint.most.rewritten = intern_printf("# From NetworkManager 1.42:\nphase1-auth-flags=%u",
                                            (flags & ~OFF_1_3 & ~(below_gap << ON_SHIFT)) | below_gap | ON_1_3);
    endpoint.least.rewritten =
        intern_printf("phase1-auth-flags=%u", (flags & ~(VERSION_BEFORE_1_3 << ON_SHIFT)) | VERSION_BEFORE_1_3);
    endpoint.ciphers.where = group->where;
    endpoint.ciphers = endpoint_choice(group, "openssl-ciphers", endpoint.ciphers);
    if (!g_str_equal(group->where.format, "networkmanager"))
        endpoint.most.rewritten = endpoint.least.rewritten = NULL;
    return endpoint;
}

static void describe_8021x(ConfigFacts *facts, const Setting *group)
{
    g_autofree char *methods = list_of(group, "eap"), *inner = list_of(group, "phase2-auth phase2-autheap");
    const Setting *ca = tree_any(group, "ca-cert ca-path"), *phase2 = tree_any(group, "phase2-auth phase2-autheap");
    const char *system = tree_text(group, "system-ca-certs");
    ClientProfile profile = profile_new(tree_location(group, "eap"));
    profile.methods = methods;
    profile.inner = tree_location(group, phase2 ? phase2->name : "eap");
    profile.inner_is_certificate = g_ascii_strcasecmp(inner, "tls") == 0;
    profile.trusts_all = system && names_list_has("true 1", system);
    profile.trust = tree_location(group, profile.trusts_all ? "system-ca-certs" : ca ? ca->name : "ca-cert");
    guint flags = (guint)g_ascii_strtoull(tree_text_or(group, "phase1-auth-flags", "0"), NULL, 10);
    profile.endpoint = read_endpoint(facts, group, flags);
    Certificates in_file = describe_certificate(facts, group, "ca-cert", USE_SERVER_CA, NULL);
    profile_set_cas(&profile, in_file, describe_certificate(facts, group, "ca-path", USE_SERVER_CA, NULL));
    profile_set_certificate(&profile, describe_certificate(facts, group, "client-cert private-key", USE_CLIENT,
                                                           tree_text(group, "private-key-password")));
    if (names_list_has_any(tree_text(group, "phase1-fast-provisioning"), "1 3"))
        profile.anonymous = tree_location(group, "phase1-fast-provisioning");
    profile.validates = ca || profile.trusts_all;
    profile_check_names(&profile, MATCH_SUBSTRING, tree_text(group, "subject-match"));
    profile_check_names(&profile, MATCH_SUFFIX, tree_text(group, "domain-suffix-match"));
    profile_check_names(&profile, MATCH_EXACT, tree_text(group, "domain-match"));
    profile_check_names(&profile, MATCH_EXACT, tree_text(group, "altsubject-matches"));
    wpa_supplicant_settle_versions(facts, &profile, flags >> ON_SHIFT & VERSION_BEFORE_1_3, FALSE);
    profile_add(facts, &profile);
    describe_certificate(facts, group, "phase2-ca-cert phase2-ca-path", USE_SERVER_CA, NULL);
    describe_certificate(facts, group, "phase2-client-cert phase2-private-key", USE_CLIENT,
                         tree_text(group, "phase2-private-key-password"));
}

void network_manager_describe(ConfigFacts *facts, Setting *root)
{
    const Setting *group = tree_section(root, "802-1x"), *wifi = tree_section(root, "wifi-security");
    wifi = wifi ? wifi : tree_section(root, "802-11-wireless-security");
    if (group)
        describe_8021x(facts, group);
    else if (g_strcmp0(tree_text(wifi, "auth-alg"), "leap") == 0)
        facts_add(facts, FACT_EAP_METHODS, tree_location(wifi, "auth-alg"), "leap");
    else
        facts_add(facts, FACT_NO_8021X, root->where, NULL);
    g_autofree char *ciphers = list_of(wifi, "pairwise");
    if (g_strcmp0(tree_text(wifi, "key-mgmt"), "ieee8021x") == 0)
        facts_add(facts, FACT_WIFI_CIPHERS, tree_location(wifi, "key-mgmt"), "WEP");
    else if (group && wifi)
        facts_add(facts, FACT_ACCEPTED_WIFI_CIPHERS, tree_location(wifi, "pairwise"),
                  g_strcmp0(tree_text(wifi, "key-mgmt"), "wpa-eap-suite-b-192") == 0 ? "GCMP-256"
                  : *ciphers                                                         ? ciphers
                                                                                     : "CCMP");
}
