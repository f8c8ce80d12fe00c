/* An eduroam .eap-config file (draft-winter-opsawg-eap-metadata). It says nothing of TLS, which the device picks. */
#include "config/xml.h"

static guint describe_certificates(ConfigFacts *facts, Location where, const Setting *parent, const char *name,
                                   CertificateUse use, ClientProfile *profile)
{
    g_autoptr(GPtrArray) elements = xml_search_all(parent, name);
    const Setting *password = xml_search(parent, "Passphrase");
    guint count = 0;
    for (guint i = 0; i < elements->len; i++) {
        const Setting *element = elements->pdata[i];
        count += *element->value != '\0';
        if (*element->value)
            profile->trusts_public |= certificates_add_base64(facts, xml_location(where, element), use, element->value,
                                                              password ? password->value : NULL)
                                          .has_public;
    }
    return count;
}

static void describe_method(ConfigFacts *facts, Location where, const Setting *method)
{
    const Setting *type = xml_search(tree_section(method, "EAPMethod"), "Type");
    const Setting *server = tree_section(method, "ServerSideCredential");
    ClientProfile profile = profile_new(xml_location(where, type ? type : method));
    profile.methods = config_method_name(type ? g_ascii_strtoull(type->value, NULL, 10) : 0);
    profile.trust = xml_location(profile.where, server);
    profile.validates = describe_certificates(facts, where, server, "CA", USE_SERVER_CA, &profile) > 0;
    /* Installers hand these to domain_suffix_match on Android and Linux. */
    g_autoptr(GPtrArray) ids = xml_search_all(server, "ServerID");
    profile_check_names(&profile, MATCH_SUFFIX, xml_join(ids));
    g_autoptr(GPtrArray) inner = xml_search_all(method, "InnerAuthenticationMethod");
    profile.inner_is_certificate = inner->len > 0;
    for (guint i = 0; i < inner->len; i++) {
        profile.inner = xml_location(where, inner->pdata[i]);
        profile.inner_is_certificate &= xml_is(xml_search(xml_search(inner->pdata[i], "EAPMethod"), "Type"), "13");
    }
    if (describe_certificates(facts, where, method, "ClientCertificate", USE_CLIENT, &profile) == 0 &&
        xml_is(type, "13"))
        facts_add(facts, FACT_UNKNOWN_CERTIFICATE, profile.where, "The user supplies the client's.");
    profile_add(facts, &profile);
}

gboolean eap_config_parse(ConfigFiles *files, Setting *root, char *text, GError **error)
{
    return xml_parse(files, root, text, error) &&
           (xml_search(tree_first(root), "AuthenticationMethod") ||
            error_input(error, "%s has no AuthenticationMethod", root->where.file));
}

void eap_config_describe(ConfigFacts *facts, Setting *root)
{
    g_autoptr(GPtrArray) methods = xml_search_all(root, "AuthenticationMethod");
    for (guint i = 0; i < methods->len; i++)
        describe_method(facts, root->where, methods->pdata[i]);
    /* The weakest cipher that is accepted; CCMP always is. */
    const Setting *cipher = xml_search(root, "MinRSNProto");
    if (cipher)
        facts_add(facts, FACT_ACCEPTED_WIFI_CIPHERS, cipher->where, "CCMP");
}
