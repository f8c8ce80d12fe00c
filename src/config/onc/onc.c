/* ChromeOS's Open Network Configuration, by Chromium's onc_spec.md. ChromeOS hands it to wpa_supplicant, whose build
 * picks the highest TLS version unless the file caps it. Jansson keeps no lines, so a location names its network. */
#include "config/formats.h"

#include <jansson.h>

#include "base/names.h"

/* Outside strings: the comments and trailing commas that Chromium takes and JSON does not. */
#define STRING "\"(?:[^\"\\\\]++|\\\\.)*+\"?"
#define COMMENT "//.*+|/\\*(?s:.*?)(?:\\*/|\\z)"
#define TRAILING_COMMA ",(?=\\s*+[]}])"

typedef struct {
    ConfigFacts *facts;
    GHashTable *certificates; /* by GUID */
    GHashTable *used;
} Onc;

/* Keeps the lines, so that an error names the right one. */
static void blank_out(char *text, const char *pattern)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match); g_match_info_next(match, NULL)) {
        int start = 0, end = 0;
        for (g_match_info_fetch_pos(match, 1, &start, &end); start < end; start++)
            text[start] = text[start] == '\n' ? '\n' : ' ';
    }
}

/* Each JSON value is a section. A string is its `literal` value; other types have the values "{}", "[]", "true",
 * "false" or none. The items of an array have no name. Jansson bounds the depth. */
static void convert(Setting *section, json_t *json)
{
    static const char *const types[JSON_NULL + 1] = {
        [JSON_OBJECT] = "{}", [JSON_ARRAY] = "[]", [JSON_TRUE] = "true", [JSON_FALSE] = "false"};
    section->literal = json_is_string(json);
    section->value = g_strdup(section->literal ? json_string_value(json) : types[json_typeof(json)]);
    for (gsize i = 0; i < json_array_size(json); i++)
        convert(tree_add_section(section, "", NULL, section->where), json_array_get(json, i));
    for (void *at = json_object_iter(json); at; at = json_object_iter_next(json, at))
        convert(tree_add_section(section, json_object_iter_key(at), NULL, section->where), json_object_iter_value(at));
}

/* Jansson's messages quote the text, so only the line is passed on. */
static gboolean load(Setting *root, const char *text, GError **error)
{
    g_autofree char *plain = g_strdup(text);
    blank_out(plain, STRING "|(" COMMENT ")");
    blank_out(plain, STRING "|(" TRAILING_COMMA ")");
    json_error_t cause;
    json_auto_t *json = json_loads(plain, 0, &cause);
    if (!json)
        return error_input(error, "%s:%d: the JSON is malformed or cut short", root->where.file, cause.line);
    convert(root, json);
    return TRUE;
}

static gboolean has_type(const Setting *object, const char *name, const char *type)
{
    const Setting *member = tree_section(object, name);
    return member && !member->literal && g_strcmp0(member->value, type) == 0;
}

static const Setting *first_item(const Setting *object, const char *name)
{
    return has_type(object, name, "[]") ? tree_first(tree_section(object, name)) : NULL;
}

static const char *text_of(const Setting *object, const char *name)
{
    const Setting *member = tree_section(object, name);
    return member && member->literal ? member->value : "";
}

static gboolean is_network(const Setting *object)
{
    return names_list_has("WiFi Ethernet", text_of(object, "Type")) && has_type(object, text_of(object, "Type"), "{}");
}

/* PEM, or base64 of DER or PKCS#12. */
static Certificates describe_encoded(ConfigFacts *facts, Location where, CertificateUse use, const char *text)
{
    return strstr(text, "-----BEGIN") ? certificates_add_pem(facts, where, use, text)
                                      : certificates_add_base64(facts, where, use, text, NULL);
}

static Certificates describe_reference(Onc *onc, Location where, CertificateUse use, const char *guid)
{
    const Setting *certificate = guid ? g_hash_table_lookup(onc->certificates, guid) : NULL;
    if (!certificate) {
        facts_add(onc->facts, FACT_UNKNOWN_CERTIFICATE, where, "It refers to a certificate that is not in the file.");
        return (Certificates){0};
    }
    g_hash_table_add(onc->used, (gpointer)certificate);
    return describe_encoded(onc->facts, where, use,
                            text_of(certificate, *text_of(certificate, "X509") ? "X509" : "PKCS12"));
}

static void note_ca(ClientProfile *profile, Certificates ca)
{
    profile->trusts_all |= ca.are_public;
    profile->trusts_public |= ca.has_public;
}

/* The system's CAs are trusted beside the named ones, unless UseSystemCAs is false. */
static void read_trust(Onc *onc, const Setting *eap, ClientProfile *profile)
{
    const Setting *reference = first_item(eap, "ServerCARefs"), *pem = first_item(eap, "ServerCAPEMs");
    Location where = profile->trust;
    profile->trusts_all = !has_type(eap, "UseSystemCAs", "false");
    profile->validates = profile->trusts_all || reference || pem || *text_of(eap, "ServerCARef");
    if (*text_of(eap, "ServerCARef"))
        note_ca(profile, describe_reference(onc, where, USE_SERVER_CA, text_of(eap, "ServerCARef")));
    for (; reference; reference = reference->next)
        note_ca(profile, describe_reference(onc, where, USE_SERVER_CA, reference->literal ? reference->value : NULL));
    for (; pem; pem = pem->next)
        if (pem->literal)
            note_ca(profile, describe_encoded(onc->facts, where, USE_SERVER_CA, pem->value));
}

/* `name` is an array of strings, or of objects that have a Value. */
static void check_names(ClientProfile *profile, NameMatch match, const Setting *eap, const char *name)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (const Setting *item = first_item(eap, name); item; item = item->next)
        g_string_append_printf(names, "%s;", item->literal ? item->value : text_of(item, "Value"));
    profile_check_names(profile, match, names->str);
}

static void describe_eap(Onc *onc, Location where, const Setting *eap)
{
    const char *outer = text_of(eap, "Outer");
    ClientProfile profile = profile_new(where);
    profile.methods = outer + (g_str_has_prefix(outer, "EAP-") ? strlen("EAP-") : 0);
    if (names_list_has_any(profile.methods, METHODS_WITH_TLS)) {
        read_trust(onc, eap, &profile);
        check_names(&profile, MATCH_SUFFIX, eap, "DomainSuffixMatch");
        check_names(&profile, MATCH_EXACT, eap, "SubjectAlternativeNameMatch");
        profile_check_names(&profile, MATCH_SUBSTRING, text_of(eap, "SubjectMatch"));
        profile.endpoint.versions = endpoint_range(VERSION_1_0, endpoint_version(text_of(eap, "TLSVersionMax")));
        profile.endpoint.most.is_default = FALSE;
    }
    if (g_str_equal(text_of(eap, "ClientCertType"), "Ref"))
        describe_reference(onc, where, USE_CLIENT, text_of(eap, "ClientCertRef"));
    else if (g_str_equal(outer, "EAP-TLS"))
        facts_add(onc->facts, FACT_UNKNOWN_CERTIFICATE, where, "The client's is in the device's certificate store.");
    profile_add(onc->facts, &profile);
}

static void describe_network(Onc *onc, Location where, const Setting *network)
{
    const Setting *link = is_network(network) ? tree_section(network, text_of(network, "Type")) : NULL;
    const Setting *eap = tree_section(link, "EAP");
    const char *security = text_of(link, *text_of(link, "Security") ? "Security" : "Authentication");
    const char *name = text_of(network, *text_of(network, "Name") ? "Name" : "GUID");
    where.name = *name ? g_intern_string(name) : NULL;
    if (!strstr(security, "8021X") && !strstr(security, "EAP") && !strstr(security, "Enterprise") &&
        (*security || !eap)) {
        facts_add(onc->facts, FACT_NO_8021X, where, NULL);
        return;
    }
    describe_eap(onc, where, eap);
    if (g_str_equal(security, "WEP-8021X"))
        facts_add(onc->facts, FACT_WIFI_CIPHERS, where, "WEP");
    else if (g_str_equal(text_of(network, "Type"), "WiFi"))
        facts_add(onc->facts, FACT_ACCEPTED_WIFI_CIPHERS, where, "CCMP");
}

void onc_describe(ConfigFacts *facts, Setting *root)
{
    g_autoptr(GHashTable) by_guid = g_hash_table_new(g_str_hash, g_str_equal), used = g_hash_table_new(NULL, NULL);
    Onc onc = {facts, by_guid, used};
    const Setting *certificates = first_item(root, "Certificates"),
                  *networks = first_item(root, "NetworkConfigurations");
    for (const Setting *item = certificates; item; item = item->next)
        g_hash_table_insert(by_guid, (gpointer)text_of(item, "GUID"), (gpointer)item);
    if (is_network(root))
        describe_network(&onc, root->where, root);
    else if (!networks)
        facts_add(facts, FACT_NO_8021X, root->where, "The file has no network.");
    for (const Setting *item = networks; item; item = item->next)
        describe_network(&onc, root->where, item);
    for (const Setting *item = certificates; item; item = item->next)
        if (!g_hash_table_contains(used, item) && !has_type(item, "Remove", "true"))
            describe_reference(&onc, root->where, USE_UNSTATED, text_of(item, "GUID"));
}

gboolean onc_confirm(const char *text)
{
    g_autoptr(Setting) root = tree_new((Location){.file = ""});
    gsize items = 0;
    /* A damaged file is ONC if it has the names of one, so that the error is reported. */
    if (!config_count_items(text, "", &items, NULL) || !load(root, text, NULL))
        return strstr(text, "\"GUID\"") || strstr(text, "ncryptedConfiguration\"");
    const Setting *first = first_item(root, "NetworkConfigurations");
    return names_list_has("UnencryptedConfiguration EncryptedConfiguration", text_of(root, "Type")) ||
           is_network(root) || is_network(first) || *text_of(first, "GUID");
}

gboolean onc_parse(ConfigFiles *files G_GNUC_UNUSED, Setting *root, char *text, GError **error)
{
    return load(root, text, error) &&
           (!tree_section(root, "Ciphertext") ||
            error_unsupported(error, "%s is an encrypted ONC file. Audit the plain one", root->where.file));
}
