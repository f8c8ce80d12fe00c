/* A Windows WLAN or LAN profile as netsh exports it, by [MS-GPWL] section 2.2.3. Windows, not the profile, picks the
 * TLS version and the groups. */
#include "config/formats.h"

#include "config/xml.h"

#define TRUE_WORDS "true 1"
#define FALSE_WORDS "false 0"

/* Among the method's own settings or PEAP's extensions, but not the inner method's, which has the same names. */
static const Setting *own_setting(const Setting *method, const char *name)
{
    const Setting *setting = tree_section(method, name);
    return setting ? setting : xml_search(tree_section(method, "PeapExtensions"), name);
}

static void read_trust(Audit *audit, const Setting *method, Supplicant *supplicant)
{
    const Setting *validation = tree_section(method, "ServerValidation");
    const Setting *performs = own_setting(method, "PerformServerValidation"),
                  *names = xml_search(validation, "ServerNames");
    const Setting *no_prompt = xml_search(validation, "DisableUserPromptForServerValidation DisablePrompt");
    Site place = xml_place(supplicant->place, validation ? validation : method);
    place.format = g_str_equal(method->name, "EapType") ? place.format : "windows-tunnel";
    supplicant->validates = !xml_is(performs, FALSE_WORDS);
    supplicant->trust = supplicant->validates ? place : xml_place(place, performs);
    if (names && !xml_is(own_setting(method, "AcceptServerName"), FALSE_WORDS))
        rules_check_names(supplicant, MATCH_REGEX, names->value);
    if (!xml_is(no_prompt, TRUE_WORDS))
        supplicant->prompt = xml_place(place, no_prompt);
    supplicant->trusts_all = TRUE;
    g_autoptr(GPtrArray) roots = xml_search_all(validation, "TrustedRootCA TrustedRootCAHash TrustedRootCAHashes");
    for (guint i = 0; i < roots->len; i++) {
        const Setting *root = roots->pdata[i];
        supplicant->trusts_all &= !*root->value;
        if (*root->value)
            certificates_note_thumbprint(audit, xml_place(place, root), root->value);
    }
}

static void read_inner(const Setting *method, Supplicant *supplicant)
{
    g_autoptr(GPtrArray) inner =
        xml_search_all(method, "Type PAPAuthentication CHAPAuthentication MSCHAPAuthentication MSCHAPv2Authentication");
    supplicant->inner_is_certificate = inner->len > 0;
    for (guint i = inner->len; i-- > 0;) {
        if (xml_is(inner->pdata[i], "13"))
            continue;
        supplicant->inner_is_certificate = FALSE;
        supplicant->inner = xml_place(supplicant->place, inner->pdata[i]);
    }
}

static void judge_eap(Audit *audit, Site place, const Setting *host)
{
    const Setting *type = xml_search(tree_section(host, "EapMethod"), "Type");
    const Setting *method = xml_search(host, "EapType EapTtls EapTeap");
    Supplicant supplicant = rules_new_supplicant(xml_place(place, type ? type : host));
    supplicant.methods = rules_method_name(type ? g_ascii_strtoull(type->value, NULL, 10) : 0);
    if (!method) {
        rules_judge_methods(audit, supplicant.place, supplicant.methods);
        if (rules_have_any(supplicant.methods, METHODS_WITH_TLS))
            audit_report(audit, supplicant.place, "unknown-setting", "The method's settings are binary, or missing.");
        return;
    }
    read_trust(audit, method, &supplicant);
    read_inner(method, &supplicant);
    const Setting *reconnect = tree_section(method, "FastReconnect");
    if (xml_is(reconnect, TRUE_WORDS))
        supplicant.handshake.resumption = xml_place(place, reconnect);
    if (g_str_equal(supplicant.methods, "tls") || supplicant.inner_is_certificate)
        audit_report(audit, supplicant.place, "unknown-certificate", "The client's is in Windows' certificate store.");
    rules_judge_supplicant(audit, &supplicant);
}

static void judge_profile(Audit *audit, Site place, const Setting *profile)
{
    const Setting *name = tree_section(profile, "name"), *cipher = xml_search(profile, "encryption");
    const Setting *host = g_str_equal(profile->name, "EapHostConfig") ? profile : xml_search(profile, "EapHostConfig");
    place = xml_place(place, profile);
    place.name = name ? g_intern_string(name->value) : NULL;
    if (xml_is(xml_search(profile, "useOneX OneXEnabled"), FALSE_WORDS) ||
        (!host && !xml_is(xml_search(profile, "useOneX OneXEnabled"), TRUE_WORDS))) {
        audit_report(audit, place, "not-enterprise", NULL);
        return;
    }
    if (host)
        judge_eap(audit, place, host);
    else
        audit_report(audit, place, "unknown-setting", "802.1X is on, and the profile has no EAP settings.");
    if (cipher)
        rules_judge_ciphers(audit, xml_place(place, cipher),
                            xml_is(cipher, "AES")       ? "CCMP"
                            : xml_is(cipher, "GCMP256") ? "GCMP-256"
                                                        : cipher->value);
}

gboolean windows_read(Audit *audit, Site place, char *text, GError **error)
{
    g_autoptr(Setting) root = xml_parse(place, text, error);
    /* A group policy holds several. */
    g_autoptr(GPtrArray) profiles = xml_search_all(root, "WLANProfile LANProfile");
    if (root && profiles->len == 0)
        g_ptr_array_add(profiles, root);
    for (guint i = 0; i < profiles->len; i++)
        judge_profile(audit, place, profiles->pdata[i]);
    return root != NULL;
}
