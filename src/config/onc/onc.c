/* ChromeOS's Open Network Configuration, by Chromium's onc_spec.md. ChromeOS hands it to wpa_supplicant, whose build
 * picks the highest TLS version unless the file caps it. Jansson keeps no lines, so a finding names its network. */
#include "config/formats.h"

#include "base/names.h"
#include "record/cell.h"

/* Outside strings: the comments and trailing commas that Chromium takes and JSON does not. */
#define STRING "\"(?:[^\"\\\\]++|\\\\.)*+\"?"
#define COMMENT "//.*+|/\\*(?s:.*?)(?:\\*/|\\z)"
#define TRAILING_COMMA ",(?=\\s*+[]}])"

typedef struct {
    Audit *audit;
    GHashTable *certificates; /* by GUID */
    GHashTable *used;
} Onc;

/* Keeps the lines, for the place of an error. */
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

/* Jansson's messages quote the text, so only the line is passed on. */
static json_t *load(const char *path, const char *text, GError **error)
{
    gsize items = 0;
    if (!tree_count_items(text, path, &items, error))
        return NULL;
    g_autofree char *plain = g_strdup(text);
    blank_out(plain, STRING "|(" COMMENT ")");
    blank_out(plain, STRING "|(" TRAILING_COMMA ")");
    json_error_t cause;
    json_t *root = json_loads(plain, 0, &cause);
    if (!root)
        (void)error_input(error, "%s:%d: the JSON is malformed or cut short", path, cause.line);
    return root;
}

static const char *text_of(const json_t *object, const char *name)
{
    const char *text = json_string_value(json_object_get(object, name));
    return text ? text : "";
}

static gboolean is_network(const json_t *object)
{
    return names_list_has("WiFi Ethernet", text_of(object, "Type")) &&
           json_is_object(json_object_get(object, text_of(object, "Type")));
}

/* PEM, or base64 of DER or PKCS#12. */
static Certificates judge_encoded(Audit *audit, Site place, CertificateUse use, const char *text)
{
    if (!strstr(text, "-----BEGIN"))
        return certificates_judge_base64(audit, place, use, text);
    g_autoptr(GBytes) bytes = g_bytes_new_take(g_strdup(text), strlen(text));
    return certificates_judge(audit, place, use, bytes, "the embedded PEM");
}

static Certificates judge_reference(Onc *onc, Site place, CertificateUse use, const char *guid)
{
    const json_t *certificate = guid ? g_hash_table_lookup(onc->certificates, guid) : NULL;
    if (!certificate) {
        audit_report(onc->audit, place, "unknown-certificate", "It refers to a certificate that is not in the file.");
        return (Certificates){0};
    }
    g_hash_table_add(onc->used, (gpointer)certificate);
    return judge_encoded(onc->audit, place, use,
                         text_of(certificate, *text_of(certificate, "X509") ? "X509" : "PKCS12"));
}

static void note_ca(Supplicant *supplicant, Certificates ca)
{
    supplicant->trusts_all |= ca.are_public;
    supplicant->trusts_public |= ca.has_public;
}

/* The system's CAs are trusted beside the named ones, unless UseSystemCAs is false. */
static void read_trust(Onc *onc, const json_t *eap, Supplicant *supplicant)
{
    const json_t *references = json_object_get(eap, "ServerCARefs"), *pems = json_object_get(eap, "ServerCAPEMs");
    Site place = supplicant->trust;
    supplicant->trusts_all = !json_is_false(json_object_get(eap, "UseSystemCAs"));
    supplicant->validates =
        supplicant->trusts_all || json_array_size(references) || json_array_size(pems) || *text_of(eap, "ServerCARef");
    if (*text_of(eap, "ServerCARef"))
        note_ca(supplicant, judge_reference(onc, place, USE_SERVER_CA, text_of(eap, "ServerCARef")));
    for (gsize i = 0; i < json_array_size(references); i++)
        note_ca(supplicant,
                judge_reference(onc, place, USE_SERVER_CA, json_string_value(json_array_get(references, i))));
    for (gsize i = 0; i < json_array_size(pems); i++)
        if (json_is_string(json_array_get(pems, i)))
            note_ca(supplicant,
                    judge_encoded(onc->audit, place, USE_SERVER_CA, json_string_value(json_array_get(pems, i))));
}

/* The strings of an array, or the Value of each of its objects, between semicolons. */
static char *join_names(const json_t *array)
{
    GString *names = g_string_new(NULL);
    for (gsize i = 0; i < json_array_size(array); i++) {
        const json_t *item = json_array_get(array, i);
        g_string_append_printf(names, "%s%s", i ? ";" : "",
                               json_is_string(item) ? json_string_value(item) : text_of(item, "Value"));
    }
    return g_string_free(names, FALSE);
}

static void read_names(const json_t *eap, Supplicant *supplicant)
{
    g_autofree char *suffixes = join_names(json_object_get(eap, "DomainSuffixMatch"));
    g_autofree char *names = join_names(json_object_get(eap, "SubjectAlternativeNameMatch"));
    rules_check_names(supplicant, MATCH_SUFFIX, suffixes);
    rules_check_names(supplicant, MATCH_EXACT, names);
    rules_check_names(supplicant, MATCH_SUBSTRING, text_of(eap, "SubjectMatch"));
}

static void judge_eap(Onc *onc, Site place, const json_t *eap)
{
    const char *outer = text_of(eap, "Outer");
    Supplicant supplicant = rules_new_supplicant(place);
    supplicant.methods = outer + (g_str_has_prefix(outer, "EAP-") ? strlen("EAP-") : 0);
    if (rules_have_any(supplicant.methods, METHODS_WITH_TLS)) {
        read_trust(onc, eap, &supplicant);
        read_names(eap, &supplicant);
        supplicant.handshake.versions = handshake_range(VERSION_1_0, handshake_version(text_of(eap, "TLSVersionMax")));
        supplicant.handshake.most.unsaid = FALSE;
    }
    if (g_str_equal(text_of(eap, "ClientCertType"), "Ref"))
        judge_reference(onc, place, USE_CLIENT, text_of(eap, "ClientCertRef"));
    else if (g_str_equal(outer, "EAP-TLS"))
        audit_report(onc->audit, place, "unknown-certificate", "The client's is in the device's certificate store.");
    rules_judge_supplicant(onc->audit, &supplicant);
}

static void judge_network(Onc *onc, Site place, const json_t *network)
{
    const json_t *link = is_network(network) ? json_object_get(network, text_of(network, "Type")) : NULL;
    const json_t *eap = json_object_get(link, "EAP");
    const char *security = text_of(link, *text_of(link, "Security") ? "Security" : "Authentication");
    const char *name = text_of(network, *text_of(network, "Name") ? "Name" : "GUID");
    place.name = *name ? g_intern_string(name) : NULL;
    if (!strstr(security, "8021X") && !strstr(security, "EAP") && !strstr(security, "Enterprise") &&
        (*security || !eap)) {
        audit_report(onc->audit, place, "not-enterprise", NULL);
        return;
    }
    judge_eap(onc, place, eap);
    if (g_str_equal(security, "WEP-8021X"))
        rules_judge_ciphers(onc->audit, place, "WEP");
    else if (g_str_equal(text_of(network, "Type"), "WiFi"))
        rules_judge_accepted_ciphers(onc->audit, place, "CCMP");
}

static void judge_configuration(Audit *audit, Site place, const json_t *root)
{
    g_autoptr(GHashTable) by_guid = g_hash_table_new(g_str_hash, g_str_equal), used = g_hash_table_new(NULL, NULL);
    Onc onc = {audit, by_guid, used};
    const json_t *certificates = json_object_get(root, "Certificates");
    const json_t *networks = json_object_get(root, "NetworkConfigurations");
    gsize i = 0;
    json_t *item = NULL;
    json_array_foreach (certificates, i, item)
        g_hash_table_insert(by_guid, (gpointer)text_of(item, "GUID"), item);
    if (is_network(root))
        judge_network(&onc, place, root);
    else if (json_array_size(networks) == 0)
        audit_report(audit, place, "not-enterprise", "The file has no network.");
    json_array_foreach (networks, i, item)
        judge_network(&onc, place, item);
    json_array_foreach (certificates, i, item)
        if (!g_hash_table_contains(used, item) && !json_is_true(json_object_get(item, "Remove")))
            judge_reference(&onc, place, USE_UNSTATED, text_of(item, "GUID"));
}

gboolean onc_is_one(const char *text)
{
    g_autoptr(json_t) root = load("", text, NULL);
    /* A damaged file is ONC if it has the names of one, so that the error is reported. */
    if (!root)
        return strstr(text, "\"GUID\"") || strstr(text, "ncryptedConfiguration\"");
    const json_t *first = json_array_get(json_object_get(root, "NetworkConfigurations"), 0);
    return names_list_has("UnencryptedConfiguration EncryptedConfiguration", text_of(root, "Type")) ||
           is_network(root) || is_network(first) || *text_of(first, "GUID");
}

gboolean onc_read(Audit *audit, Site place, char *text, GError **error)
{
    g_autoptr(json_t) root = load(place.file, text, error);
    if (json_object_get(root, "Ciphertext"))
        return error_unassessed(error, "%s is an encrypted ONC file. Audit the plain one", place.file);
    if (root)
        judge_configuration(audit, place, root);
    return root != NULL;
}
