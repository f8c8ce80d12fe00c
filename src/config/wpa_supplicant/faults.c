/* Settings with which wpa_supplicant 2.10 refuses its file, or fails with every server. */
#include "config/wpa_supplicant/supplicants.h"

#include "base/names.h"

#define TEXT_FIELDS                                                                                                    \
    "ssid identity anonymous_identity ca_cert ca_path client_cert private_key private_key_passwd phase1 phase2 "       \
    "subject_match altsubject_match domain_match domain_suffix_match openssl_ciphers"

/* A pattern that matches before any word but the name of a method in wpa_supplicant's eap_methods.c. */
#define NOT_EAP                                                                                                        \
    "(?!(MD5|MSCHAPV2|GTC|OTP|TLS|TTLS|PEAP|FAST|TEAP|LEAP|SIM|AKA'?|PSK|PAX|SAKE|GPSK|PWD|EKE|IKEV2|TNC|WSC)( |$))"

static void add_fault(ConfigFacts *facts, const Setting *network, const char *name, const char *why)
{
    facts_add(facts, FACT_FAULT, tree_location(network, name), why);
}

static gboolean matches(const char *pattern, const char *text)
{
    return text && g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

/* Which settings exist depends on the build, so only a near miss of one that every build has counts. The inner method's
 * own have a 2 in their name. */
static const char *find_meant(const char *name)
{
    static const char *const known[] = {
        "identity",     "anonymous_identity",  "password",        "ca_cert",  "ca_path",       "client_cert",
        "private_key",  "private_key_passwd",  "phase1",          "phase2",   "subject_match", "altsubject_match",
        "domain_match", "domain_suffix_match", "openssl_ciphers", "key_mgmt", "pairwise",      NULL};
    g_autoptr(GString) outer = g_string_new(name);
    g_string_replace(outer, "2", "", 1);
    if (g_strv_contains(known, name) || g_strv_contains(known, outer->str))
        return NULL;
    for (const char *const *meant = known; *meant; meant++)
        if (names_count_edits(name, *meant) <= 1 + (strlen(*meant) > 8))
            return *meant;
    return NULL;
}

const char *wpa_supplicant_check_line(const char *name, gboolean has_space, const char *value)
{
    const char *meant = find_meant(name);
    if (meant)
        return intern_printf("wpa_supplicant refuses the file: it has no such setting. Did you mean %s?", meant);
    gboolean is_text = names_list_has(TEXT_FIELDS, name);
    if (has_space && (is_text || names_list_has("eap key_mgmt password", name)))
        return intern_printf("wpa_supplicant refuses the file: it takes no space between %s and =.", name);
    const char *open = value + g_str_has_prefix(value, "P\"");
    gsize length = strlen(open);
    gboolean is_quoted = length >= 2 && *open == '"' && open[length - 1] == '"';
    gboolean is_hex = length % 2 == 0 && strspn(open, G_CSET_DIGITS "abcdefABCDEF") == length;
    if (is_text && !is_quoted && !is_hex && !g_str_equal(value, "NULL"))
        return intern_printf(
            "wpa_supplicant refuses the file: the value of %s must stand in double quotes, right after =.", name);
    if (g_str_equal(name, "eap") && strpbrk(value, G_CSET_a_2_z "\","))
        return "wpa_supplicant refuses the file: it takes methods in capitals, without quotes or commas.";
    return NULL;
}

/* Whether there are names, and none that can match. */
static gboolean are_all_unmatchable(const char *names)
{
    g_auto(GStrv) list = g_strsplit(names ? names : "", ";", -1);
    for (char **name = list; *name; name++)
        if (**name && **name != '.' && !strpbrk(*name, " ,"))
            return FALSE;
    return names != NULL;
}

static void check_names(ConfigFacts *facts, const Setting *network)
{
    static const char *const fields[] = {"domain_match", "domain_suffix_match"};
    for (gsize i = 0; i < G_N_ELEMENTS(fields); i++)
        if (are_all_unmatchable(tree_text(network, fields[i])))
            add_fault(facts, network, fields[i],
                      "No server can have this name. Names start with a label, and only semicolons separate them.");
    const char *alternative = tree_text(network, "altsubject_match");
    if (alternative && !g_str_has_prefix(alternative, "DNS:") && !g_str_has_prefix(alternative, "EMAIL:") &&
        !g_str_has_prefix(alternative, "URI:"))
        add_fault(facts, network, "altsubject_match", "Each name here must start with DNS:, EMAIL: or URI:.");
}

/* TTLS has its own methods under auth=, and EAP's under autheap=. The other tunnels have EAP's under auth=. */
static void check_inner(ConfigFacts *facts, const Setting *network, const char *methods)
{
    const char *phase2 = tree_text(network, "phase2");
    if (!phase2 || g_str_equal(phase2, "auth=MSCHAPV2"))
        return;
    gboolean is_refused =
        g_str_equal(methods, "TTLS")
            ? matches("(^| )(auth=(?!(PAP|CHAP|MSCHAP|MSCHAPV2)( |$))|autheap=" NOT_EAP ")", phase2) ||
                  (matches("(^| )auth=", phase2) && strstr(phase2, "autheap="))
            : g_str_equal(methods, "PEAP") && matches("(^| )auth=" NOT_EAP, phase2);
    if (is_refused)
        add_fault(facts, network, "phase2",
                  intern_printf("wpa_supplicant has no such inner method for %s. Letter case counts.", methods));
}

void wpa_supplicant_find_faults(ConfigFacts *facts, const Setting *network, const char *methods)
{
    check_names(facts, network);
    check_inner(facts, network, methods);
    const char *ca = tree_text(network, "ca_cert");
    if (ca && !*ca)
        add_fault(facts, network, "ca_cert", "wpa_supplicant fails to load a CA from an empty name.");
    if (g_strcmp0(tree_text(network, "ocsp"), "3") == 0)
        add_fault(facts, network, "ocsp", "wpa_supplicant has no ocsp=3 on OpenSSL.");
}
