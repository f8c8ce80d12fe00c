/* An Apple configuration profile, by Apple's description of the payload com.apple.wifi.managed. The Ethernet payloads
 * have the same EAPClientConfiguration. */
#include "config/formats.h"

#include "config/xml.h"

/* A dictionary's elements are keys and values by turns. */
static const Setting *look_up(const Setting *dictionary, const char *key)
{
    const Setting *found = NULL;
    for (guint i = 0; dictionary && i + 1 < dictionary->children->len; i += 2)
        if (g_str_equal(((const Setting *)dictionary->children->pdata[i])->value, key))
            found = dictionary->children->pdata[i + 1];
    return found;
}

static guint length_of(const Setting *array)
{
    return array ? array->children->len : 0;
}

static Certificates judge_payload(Audit *audit, Site place, GHashTable *contents, const Setting *uuid,
                                  CertificateUse use)
{
    const Setting *payload = g_hash_table_lookup(contents, uuid->value);
    const Setting *content = look_up(payload, "PayloadContent"), *password = look_up(payload, "Password");
    if (content && g_str_equal(content->name, "data"))
        return certificates_unlock_base64(audit, xml_place(place, content), use, content->value,
                                          password ? password->value : NULL);
    audit_report(audit, xml_place(place, uuid), "unknown-certificate", "The profile does not hold it.");
    return (Certificates){0};
}

/* Naming a CA or a server turns the user's prompt off, unless TLSAllowTrustExceptions turns it on again. */
static void read_trust(Audit *audit, GHashTable *contents, const Setting *eap, Supplicant *supplicant)
{
    const Setting *anchors = look_up(eap, "PayloadCertificateAnchorUUID"),
                  *trusted = look_up(eap, "TLSTrustedCertificates");
    const Setting *exceptions = look_up(eap, "TLSAllowTrustExceptions");
    Site place = supplicant->trust;
    for (guint i = 0; i < length_of(anchors); i++)
        supplicant->trusts_public |=
            judge_payload(audit, place, contents, anchors->children->pdata[i], USE_SERVER_CA).has_public;
    for (guint i = 0; i < length_of(trusted); i++) {
        const Setting *certificate = trusted->children->pdata[i];
        supplicant->trusts_public |=
            certificates_judge_base64(audit, xml_place(place, certificate), USE_SERVER_CA, certificate->value)
                .has_public;
    }
    supplicant->validates = TRUE;
    supplicant->trusts_all = length_of(anchors) + length_of(trusted) == 0;
    const Setting *servers = look_up(eap, "TLSTrustedServerNames");
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < length_of(servers); i++)
        g_string_append_printf(names, "%s;", ((const Setting *)servers->children->pdata[i])->value);
    rules_check_names(supplicant, MATCH_WILDCARD, names->str);
    if ((exceptions && g_str_equal(exceptions->name, "true")) || (supplicant->trusts_all && length_of(servers) == 0))
        supplicant->prompt = xml_place(place, exceptions);
    const Setting *anonymous = look_up(eap, "EAPFASTProvisionPACAnonymously");
    if (anonymous && g_str_equal(anonymous->name, "true"))
        supplicant->anonymous = xml_place(place, anonymous);
}

/* A version that the method lacks counts as none given. */
static TlsVersions version_of(const Setting *eap, const char *key, gboolean has_tls13, TlsVersions fallback,
                              Choice *choice)
{
    const Setting *version = look_up(eap, key);
    *choice = (Choice){xml_place(choice->place, version), .unsaid = !version};
    return version && xml_is(version, has_tls13 ? "1.0 1.1 1.2 1.3" : "1.0 1.1 1.2") ? handshake_version(version->value)
                                                                                     : fallback;
}

/* As eapolclient 368 does it. Only EAP-TLS has TLS 1.3, and the server may pick any method that is accepted. */
static void read_versions(Audit *audit, const Setting *eap, Supplicant *supplicant)
{
    Handshake *handshake = &supplicant->handshake;
    gboolean has_tls13 = !rules_have_any(supplicant->methods, METHODS_WITH_TUNNEL);
    TlsVersions least = version_of(eap, "TLSMinimumVersion", has_tls13, VERSION_1_0, &handshake->least);
    TlsVersions most = version_of(eap, "TLSMaximumVersion", has_tls13, VERSION_1_2, &handshake->most);
    handshake->versions = handshake_range(MIN(least, most), most);
    if (!has_tls13)
        handshake->no_tls13 =
            "Apple has TLS 1.3 for EAP-TLS alone, so PEAP, TTLS and FAST stay on TLS 1.2 whatever the profile says.";
    if (!rules_have_any(supplicant->methods, "tls"))
        return;
    if (xml_is(look_up(eap, "TLSMinimumVersion"), "1.3") && !look_up(eap, "OuterIdentity"))
        audit_report_row(audit, handshake->least.place, "cannot-authenticate",
                         "With a minimum of TLS 1.3, Apple's devices need OuterIdentity.", "outer-identity", NULL);
    if (xml_is(look_up(eap, "TLSMaximumVersion"), "1.3"))
        audit_assume(audit, "The server staples an OCSP response, without which Apple's devices refuse it in TLS 1.3.");
}

static void judge_network(Audit *audit, Site place, GHashTable *contents, const Setting *payload, const Setting *eap)
{
    const Setting *types = look_up(eap, "AcceptEAPTypes"), *identity = look_up(payload, "PayloadCertificateUUID");
    g_autoptr(GString) methods = g_string_new(NULL);
    for (guint i = 0; i < length_of(types); i++)
        g_string_append_printf(
            methods, "%s%s", i ? " " : "",
            rules_method_name(g_ascii_strtoull(((const Setting *)types->children->pdata[i])->value, NULL, 10)));
    Supplicant supplicant = rules_new_supplicant(xml_place(place, eap));
    supplicant.place = xml_place(supplicant.place, types);
    supplicant.inner = xml_place(supplicant.place, look_up(eap, "TTLSInnerAuthentication"));
    supplicant.methods = methods->str;
    read_trust(audit, contents, eap, &supplicant);
    read_versions(audit, eap, &supplicant);
    if (identity)
        rules_note_client(&supplicant, judge_payload(audit, place, contents, identity, USE_CLIENT));
    else if (rules_have_any(methods->str, "tls"))
        audit_report(audit, supplicant.place, "unknown-certificate", "The user supplies the client's.");
    rules_judge_supplicant(audit, &supplicant);
    const Setting *cipher = look_up(payload, "EncryptionType");
    if (cipher && !xml_is(cipher, "None"))
        rules_judge_accepted_ciphers(audit, xml_place(place, cipher), xml_is(cipher, "WEP") ? "WEP" : "CCMP");
}

gboolean apple_read(Audit *audit, Site place, char *text, GError **error)
{
    g_autoptr(Setting) root = xml_parse(place, text, error);
    if (!root)
        return FALSE;
    const Setting *profile = tree_section(root, "dict"), *payloads = look_up(profile, "PayloadContent");
    if (look_up(profile, "EncryptedPayloadContent"))
        return error_input(error, "%s is encrypted for one device. Audit the profile as it was before.", place.file);
    g_autoptr(GHashTable) contents = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < length_of(payloads); i++) {
        const Setting *payload = payloads->children->pdata[i], *uuid = look_up(payload, "PayloadUUID");
        if (uuid)
            g_hash_table_insert(contents, uuid->value, (gpointer)payload);
    }
    guint networks = 0;
    for (guint i = 0; i < length_of(payloads); i++) {
        const Setting *payload = payloads->children->pdata[i], *eap = look_up(payload, "EAPClientConfiguration");
        const Setting *name = look_up(payload, "SSID_STR");
        place.name = name ? g_intern_string(name->value) : NULL;
        networks += eap || name;
        if (eap)
            judge_network(audit, place, contents, payload, eap);
        else if (name)
            audit_report(audit, xml_place(place, name), "not-enterprise", NULL);
    }
    if (networks == 0)
        audit_report(audit, place, "not-enterprise", "The profile sets up no network.");
    return TRUE;
}
