/* A Windows WLAN or LAN profile as netsh exports it, by [MS-GPWL] section 2.2.3. Windows, not the profile, picks the
 * TLS version and the groups. */
#include "base/names.h"
#include "config/xml.h"

#define TRUE_WORDS "true 1"
#define FALSE_WORDS "false 0"

/* Among the method's own settings or PEAP's extensions, but not the inner method's, which has the same names. */
static const Setting *own_setting(const Setting *method, const char *name)
{
    const Setting *setting = tree_section(method, name);
    return setting ? setting : xml_search(tree_section(method, "PeapExtensions"), name);
}

static void read_trust(ConfigFacts *facts, const Setting *method, ClientProfile *profile)
{
    const Setting *validation = tree_section(method, "ServerValidation");
    const Setting *performs = own_setting(method, "PerformServerValidation"),
                  *names = xml_search(validation, "ServerNames");
    const Setting *no_prompt = xml_search(validation, "DisableUserPromptForServerValidation DisablePrompt");
    Location where = xml_location(profile->where, validation ? validation : method);
    where.format = g_str_equal(method->name, "EapType") ? where.format : "windows-tunnel";
    profile->validates = !xml_is(performs, FALSE_WORDS);
    profile->trust = profile->validates ? where : xml_location(where, performs);
    if (names && !xml_is(own_setting(method, "AcceptServerName"), FALSE_WORDS))
        profile_check_names(profile, MATCH_REGEX, names->value);
    if (!xml_is(no_prompt, TRUE_WORDS))
        profile->prompt = xml_location(where, no_prompt);
    profile->trusts_all = TRUE;
    g_autoptr(GPtrArray) roots = xml_search_all(validation, "TrustedRootCA TrustedRootCAHash TrustedRootCAHashes");
    for (guint i = 0; i < roots->len; i++) {
        const Setting *root = roots->pdata[i];
        profile->trusts_all &= !*root->value;
        if (*root->value)
            certificates_add_thumbprint(facts, xml_location(where, root), root->value);
    }
}

static void read_inner(const Setting *method, ClientProfile *profile)
{
    g_autoptr(GPtrArray) inner =
        xml_search_all(method, "Type PAPAuthentication CHAPAuthentication MSCHAPAuthentication MSCHAPv2Authentication");
    profile->inner_is_certificate = inner->len > 0;
    for (guint i = inner->len; i-- > 0;) {
        if (xml_is(inner->pdata[i], "13"))
            continue;
        profile->inner_is_certificate = FALSE;
        profile->inner = xml_location(profile->where, inner->pdata[i]);
    }
}

static void describe_eap(ConfigFacts *facts, Location where, const Setting *host)
{
    const Setting *type = xml_search(tree_section(host, "EapMethod"), "Type");
    const Setting *method = xml_search(host, "EapType EapTtls EapTeap");
    ClientProfile profile = profile_new(xml_location(where, type ? type : host));
    profile.methods = config_method_name(type ? g_ascii_strtoull(type->value, NULL, 10) : 0);
    if (!method) {
        facts_add(facts, FACT_EAP_METHODS, profile.where, profile.methods);
        if (names_list_has_any(profile.methods, METHODS_WITH_TLS))
            facts_add(facts, FACT_UNKNOWN_SETTING, profile.where, "The method's settings are binary, or missing.");
        return;
    }
    read_trust(facts, method, &profile);
    read_inner(method, &profile);
    const Setting *reconnect = tree_section(method, "FastReconnect");
    if (xml_is(reconnect, TRUE_WORDS))
        profile.endpoint.resumption = xml_location(where, reconnect);
    if (g_str_equal(profile.methods, "tls") || profile.inner_is_certificate)
        facts_add(facts, FACT_UNKNOWN_CERTIFICATE, profile.where, "The client's is in Windows' certificate store.");
    profile_add(facts, &profile);
}

static void describe_profile(ConfigFacts *facts, Location where, const Setting *profile)
{
    const Setting *name = tree_section(profile, "name"), *cipher = xml_search(profile, "encryption");
    const Setting *host = g_str_equal(profile->name, "EapHostConfig") ? profile : xml_search(profile, "EapHostConfig");
    where = xml_location(where, profile);
    where.name = name ? g_intern_string(name->value) : NULL;
    if (xml_is(xml_search(profile, "useOneX OneXEnabled"), FALSE_WORDS) ||
        (!host && !xml_is(xml_search(profile, "useOneX OneXEnabled"), TRUE_WORDS))) {
        facts_add(facts, FACT_NO_8021X, where, NULL);
        return;
    }
    if (host)
        describe_eap(facts, where, host);
    else
        facts_add(facts, FACT_UNKNOWN_SETTING, where, "802.1X is on, and the profile has no EAP settings.");
    if (cipher)
        facts_add(facts, FACT_WIFI_CIPHERS, xml_location(where, cipher),
                  xml_is(cipher, "AES")       ? "CCMP"
                  : xml_is(cipher, "GCMP256") ? "GCMP-256"
                                              : cipher->value);
}

void windows_describe(ConfigFacts *facts, Setting *root)
{
    /* A group policy holds several. */
    g_autoptr(GPtrArray) profiles = xml_search_all(tree_first(root), "WLANProfile LANProfile");
    if (profiles->len == 0)
        g_ptr_array_add(profiles, tree_first(root));
    for (guint i = 0; i < profiles->len; i++)
        describe_profile(facts, root->where, profiles->pdata[i]);
}
