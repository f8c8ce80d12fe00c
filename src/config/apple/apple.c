/* An Apple configuration profile, by Apple's description of the payload com.apple.wifi.managed. The Ethernet payloads
 * have the same EAPClientConfiguration. */
#include "base/names.h"
#include "config/xml.h"

/* A dictionary's elements are keys and values by turns. */
static const Setting *look_up(const Setting *dictionary, const char *key)
{
    const Setting *found = NULL;
    for (const Setting *name = tree_first(dictionary); name && name->next; name = name->next->next)
        if (g_str_equal(name->value, key))
            found = name->next;
    return found;
}

static Certificates describe_payload(ConfigFacts *facts, Location where, GHashTable *contents, const Setting *uuid,
                                     CertificateUse use)
{
    const Setting *payload = g_hash_table_lookup(contents, uuid->value);
    const Setting *content = look_up(payload, "PayloadContent"), *password = look_up(payload, "Password");
    if (content && g_str_equal(content->name, "data"))
        return certificates_add_base64(facts, xml_location(where, content), use, content->value,
                                       password ? password->value : NULL);
    facts_add(facts, FACT_UNKNOWN_CERTIFICATE, xml_location(where, uuid), "The profile does not hold it.");
    return (Certificates){0};
}

/* Naming a CA or a server turns the user's prompt off, unless TLSAllowTrustExceptions turns it on again. */
static void read_trust(ConfigFacts *facts, GHashTable *contents, const Setting *eap, ClientProfile *profile)
{
    const Setting *anchors = look_up(eap, "PayloadCertificateAnchorUUID"),
                  *trusted = look_up(eap, "TLSTrustedCertificates");
    const Setting *exceptions = look_up(eap, "TLSAllowTrustExceptions");
    Location where = profile->trust;
    for (const Setting *anchor = tree_first(anchors); anchor; anchor = anchor->next)
        profile->trusts_public |= describe_payload(facts, where, contents, anchor, USE_SERVER_CA).has_public;
    for (const Setting *certificate = tree_first(trusted); certificate; certificate = certificate->next)
        profile->trusts_public |=
            certificates_add_base64(facts, xml_location(where, certificate), USE_SERVER_CA, certificate->value, NULL)
                .has_public;
    profile->validates = TRUE;
    profile->trusts_all = !tree_first(anchors) && !tree_first(trusted);
    const Setting *servers = look_up(eap, "TLSTrustedServerNames");
    profile_check_names(profile, MATCH_WILDCARD, xml_join(servers ? servers->children : NULL));
    if ((exceptions && g_str_equal(exceptions->name, "true")) || (profile->trusts_all && !tree_first(servers)))
        profile->prompt = xml_location(where, exceptions);
    const Setting *anonymous = look_up(eap, "EAPFASTProvisionPACAnonymously");
    if (anonymous && g_str_equal(anonymous->name, "true"))
        profile->anonymous = xml_location(where, anonymous);
}

/* A version that the method lacks counts as none given. */
static TlsVersions version_of(const Setting *eap, const char *key, gboolean has_tls13, TlsVersions fallback,
                              Choice *choice)
{
    const Setting *version = look_up(eap, key);
    *choice = (Choice){xml_location(choice->where, version), .is_default = !version};
    return version && xml_is(version, has_tls13 ? "1.0 1.1 1.2 1.3" : "1.0 1.1 1.2") ? endpoint_version(version->value)
                                                                                     : fallback;
}

/* Follows Apple's eapolclient 368. Only EAP-TLS has TLS 1.3, and the server may pick any method that is accepted. */
static void read_versions(ConfigFacts *facts, const Setting *eap, ClientProfile *profile)
{
    TlsEndpoint *endpoint = &profile->endpoint;
    gboolean has_tls13 = !names_list_has_any(profile->methods, METHODS_WITH_TUNNEL);
    TlsVersions least = version_of(eap, "TLSMinimumVersion", has_tls13, VERSION_1_0, &endpoint->least);
    TlsVersions most = version_of(eap, "TLSMaximumVersion", has_tls13, VERSION_1_2, &endpoint->most);
    endpoint->versions = endpoint_range(MIN(least, most), most);
    if (!has_tls13)
        endpoint->no_tls13 =
            "Apple has TLS 1.3 for EAP-TLS alone, so PEAP, TTLS and FAST stay on TLS 1.2 whatever the profile says.";
    if (!names_list_has_any(profile->methods, "tls"))
        return;
    if (xml_is(look_up(eap, "TLSMinimumVersion"), "1.3") && !look_up(eap, "OuterIdentity"))
        facts_add(facts, FACT_FAULT, endpoint->least.where,
                  "With a minimum of TLS 1.3, Apple's devices need OuterIdentity.")
            ->missing_setting = "outer-identity";
    if (xml_is(look_up(eap, "TLSMaximumVersion"), "1.3"))
        facts_assume(facts, "The server staples an OCSP response, without which Apple's devices refuse it in TLS 1.3.");
}

static void describe_network(ConfigFacts *facts, Location where, GHashTable *contents, const Setting *payload,
                             const Setting *eap)
{
    const Setting *types = look_up(eap, "AcceptEAPTypes"), *identity = look_up(payload, "PayloadCertificateUUID");
    g_autoptr(GString) methods = g_string_new(NULL);
    for (const Setting *type = tree_first(types); type; type = type->next)
        list_append(methods, " ", config_method_name(g_ascii_strtoull(type->value, NULL, 10)));
    ClientProfile profile = profile_new(xml_location(where, eap));
    profile.where = xml_location(profile.where, types);
    profile.inner = xml_location(profile.where, look_up(eap, "TTLSInnerAuthentication"));
    profile.methods = methods->str;
    read_trust(facts, contents, eap, &profile);
    read_versions(facts, eap, &profile);
    if (identity)
        profile_set_certificate(&profile, describe_payload(facts, where, contents, identity, USE_CLIENT));
    else if (names_list_has_any(methods->str, "tls"))
        facts_add(facts, FACT_UNKNOWN_CERTIFICATE, profile.where, "The user supplies the client's.");
    profile_add(facts, &profile);
    const Setting *cipher = look_up(payload, "EncryptionType");
    if (cipher && !xml_is(cipher, "None"))
        facts_add(facts, FACT_ACCEPTED_WIFI_CIPHERS, xml_location(where, cipher),
                  xml_is(cipher, "WEP") ? "WEP" : "CCMP");
}

gboolean apple_parse(ConfigFiles *files, Setting *root, char *text, GError **error)
{
    return xml_parse(files, root, text, error) &&
           (!look_up(tree_section(tree_first(root), "dict"), "EncryptedPayloadContent") ||
            error_input(error, "%s is encrypted for one device. Audit the profile as it was before.",
                        root->where.file));
}

void apple_describe(ConfigFacts *facts, Setting *root)
{
    const Setting *payloads = look_up(tree_section(tree_first(root), "dict"), "PayloadContent");
    Location where = root->where;
    g_autoptr(GHashTable) contents = g_hash_table_new(g_str_hash, g_str_equal);
    for (const Setting *payload = tree_first(payloads); payload; payload = payload->next) {
        const Setting *uuid = look_up(payload, "PayloadUUID");
        if (uuid)
            g_hash_table_insert(contents, uuid->value, (gpointer)payload);
    }
    guint networks = 0;
    for (const Setting *payload = tree_first(payloads); payload; payload = payload->next) {
        const Setting *eap = look_up(payload, "EAPClientConfiguration");
        const Setting *name = look_up(payload, "SSID_STR");
        where.name = name ? g_intern_string(name->value) : NULL;
        networks += eap || name;
        if (eap)
            describe_network(facts, where, contents, payload, eap);
        else if (name)
            facts_add(facts, FACT_NO_8021X, xml_location(where, name), NULL);
    }
    if (networks == 0)
        facts_add(facts, FACT_NO_8021X, where, "The profile sets up no network.");
}
