/* An eduroam .eap-config file (draft-winter-opsawg-eap-metadata). It says nothing of TLS, which the device picks. */
#include "config/formats.h"

#include "config/xml.h"

static guint judge_certificates(Audit *audit, Site place, const Setting *parent, const char *name, CertificateUse use,
                                Supplicant *supplicant)
{
    g_autoptr(GPtrArray) elements = xml_search_all(parent, name);
    const Setting *password = xml_search(parent, "Passphrase");
    guint count = 0;
    for (guint i = 0; i < elements->len; i++) {
        const Setting *element = elements->pdata[i];
        count += *element->value != '\0';
        if (*element->value)
            supplicant->trusts_public |= certificates_unlock_base64(audit, xml_place(place, element), use,
                                                                    element->value, password ? password->value : NULL)
                                             .has_public;
    }
    return count;
}

static void judge_method(Audit *audit, Site place, const Setting *method)
{
    const Setting *type = xml_search(tree_section(method, "EAPMethod"), "Type");
    const Setting *server = tree_section(method, "ServerSideCredential");
    Supplicant supplicant = rules_new_supplicant(xml_place(place, type ? type : method));
    supplicant.methods = rules_method_name(type ? g_ascii_strtoull(type->value, NULL, 10) : 0);
    supplicant.trust = xml_place(supplicant.place, server);
    supplicant.validates = judge_certificates(audit, place, server, "CA", USE_SERVER_CA, &supplicant) > 0;
    /* Installers hand these to domain_suffix_match on Android and Linux. */
    g_autoptr(GPtrArray) ids = xml_search_all(server, "ServerID");
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < ids->len; i++)
        g_string_append_printf(names, "%s;", ((const Setting *)ids->pdata[i])->value);
    rules_check_names(&supplicant, MATCH_SUFFIX, names->str);
    g_autoptr(GPtrArray) inner = xml_search_all(method, "InnerAuthenticationMethod");
    supplicant.inner_is_certificate = inner->len > 0;
    for (guint i = 0; i < inner->len; i++) {
        supplicant.inner = xml_place(place, inner->pdata[i]);
        supplicant.inner_is_certificate &= xml_is(xml_search(xml_search(inner->pdata[i], "EAPMethod"), "Type"), "13");
    }
    if (judge_certificates(audit, place, method, "ClientCertificate", USE_CLIENT, &supplicant) == 0 &&
        xml_is(type, "13"))
        audit_report(audit, supplicant.place, "unknown-certificate", "The user supplies the client's.");
    rules_judge_supplicant(audit, &supplicant);
}

gboolean eap_config_read(Audit *audit, Site place, char *text, GError **error)
{
    g_autoptr(Setting) root = xml_parse(place, text, error);
    g_autoptr(GPtrArray) methods = xml_search_all(root, "AuthenticationMethod");
    if (methods->len == 0)
        return root && error_input(error, "%s has no AuthenticationMethod", place.file);
    for (guint i = 0; i < methods->len; i++)
        judge_method(audit, place, methods->pdata[i]);
    /* The weakest cipher that is accepted; CCMP always is. */
    const Setting *cipher = xml_search(root, "MinRSNProto");
    if (cipher)
        rules_judge_accepted_ciphers(audit, xml_place(place, cipher), "CCMP");
    return TRUE;
}
