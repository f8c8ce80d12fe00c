/* A network file of iwd, or of its wired counterpart ead, by iwd.network(5). iwd has a TLS library of its own, which
 * ends at TLS 1.2 and offers RSA key transport. */
#include "config/formats.h"

#include "base/names.h"
#include "config/lines.h"

#define PEM_GROUP "@pem@"
#define EMBEDDED "embed:"

/* Takes the PEM blocks at the start of `text`, and counts their lines. */
static char *take_pem(char **text, guint *number)
{
    GString *pem = g_string_new(NULL);
    for (gboolean in_block = FALSE; *text; ++*number) {
        const char *start = *text + strspn(*text, " \t");
        if (!in_block && *start != '\n' && !g_str_has_prefix(start, "-----BEGIN"))
            break;
        const char *line = g_strstrip(strsep(text, "\n"));
        in_block = *line ? !g_str_has_prefix(line, "-----END") : in_block;
        g_string_append_printf(pem, "%s\n", line);
    }
    return g_string_free(pem, FALSE);
}

/* Unlike in GKeyFile, the first of two groups or keys counts, and a group goes on after an embedded PEM. */
gboolean iwd_parse(ConfigFiles *files G_GNUC_UNUSED, Setting *root, char *text, GError **error)
{
    Setting *group = NULL;
    for (KeyValueLines line = {text, root->where, .has_groups = TRUE}; lines_next_key_value(&line);) {
        Location start = line.where;
        if (line.group && g_str_has_prefix(line.group, PEM_GROUP)) {
            g_autofree char *pem = take_pem(&line.rest, &line.where.line);
            tree_add(root, line.group + strlen(PEM_GROUP), pem, start, FIRST_COUNTS);
        } else if (line.group) {
            group = tree_add_section(root, line.group, NULL, start);
        } else if (group && line.value) {
            tree_add(group, line.name, line.value, start, FIRST_COUNTS);
        } else {
            return error_input(error, "%s:%u: iwd expects [GROUP], KEY=VALUE or a # comment here", start.file,
                               start.line);
        }
    }
    return !tree_any(tree_section(root, "Security"), "EncryptedSecurity") ||
           error_unsupported(error, "iwd has encrypted the [Security] group of %s", root->where.file);
}

/* Returns the setting, or NULL where it is missing or empty. `prefix` is as "EAP-PEAP-". */
static const Setting *find(const Setting *security, const char *prefix, const char *name)
{
    return tree_any(security, intern_printf("%s%s", prefix, name));
}

static Certificates describe_certificate(ConfigFacts *facts, const Setting *setting, CertificateUse use)
{
    if (!setting)
        return (Certificates){0};
    if (!g_str_has_prefix(setting->value, EMBEDDED))
        return certificates_add_file(facts, setting->where, use, setting->value, NULL);
    const char *pem = tree_text(setting->parent->parent, setting->value + strlen(EMBEDDED));
    if (pem)
        return certificates_add_pem(facts, setting->where, use, pem);
    facts_add(facts, FACT_FAULT, setting->where, "The file has no embedded PEM of this name.");
    return (Certificates){0};
}

static Certificates describe_client(ConfigFacts *facts, const Setting *security, const char *prefix)
{
    const Setting *bundle = find(security, prefix, "ClientKeyBundle");
    return describe_certificate(facts, bundle ? bundle : find(security, prefix, "ClientCert"), USE_CLIENT);
}

static void read_tls(ConfigFacts *facts, const Setting *security, const char *prefix, ClientProfile *profile)
{
    const Setting *ca = find(security, prefix, "CACert"), *inner = find(security, prefix, "Phase2-Method");
    const Setting *resumes = find(security, prefix, "FastReauthentication");
    profile->trust = ca ? ca->where : profile->where;
    profile->validates = ca != NULL;
    Certificates cas = describe_certificate(facts, ca, USE_SERVER_CA);
    profile->trusts_all = cas.are_public;
    profile->trusts_public = cas.has_public;
    if (cas.are_post_quantum)
        facts_add(facts, FACT_FAULT, profile->trust, "iwd cannot verify a post-quantum CA's signature.");
    const Setting *mask = find(security, prefix, "ServerDomainMask");
    profile_check_names(profile, MATCH_WILDCARD, mask ? mask->value : NULL);
    if (mask && !ca)
        facts_add(facts, FACT_FAULT, mask->where, "iwd refuses a ServerDomainMask without a CACert.");
    profile_set_certificate(profile, describe_client(facts, security, prefix));
    profile->inner = inner ? inner->where : profile->where;
    profile->inner_is_certificate = inner && g_ascii_strcasecmp(inner->value, "TLS") == 0;
    if (profile->inner_is_certificate) {
        describe_certificate(facts, find(security, prefix, "Phase2-TLS-CACert"), USE_SERVER_CA);
        describe_client(facts, security, intern_printf("%sPhase2-TLS-", prefix));
    }
    profile->endpoint.versions = VERSION_BEFORE_1_3;
    profile->endpoint.no_tls13 = "iwd has no TLS 1.3. wpa_supplicant has.";
    profile->fixed_rsa_transport = "iwd offers them, and has no setting for its ciphers.";
    if (!resumes || !names_list_has("false 0", resumes->value))
        profile->endpoint.resumption = resumes ? resumes->where : profile->where;
}

/* The names of the settings hold the method's, so each method has its own lines in data/changes/. */
static void describe_eap(ConfigFacts *facts, Setting *security, const char *method)
{
    g_autofree char *lower = g_ascii_strdown(method, -1), *upper = g_ascii_strup(method, -1);
    gboolean has_tls = names_list_has("tls peap ttls", method);
    for (Setting *setting = tree_first(security); has_tls && setting; setting = setting->next)
        setting->where.format = intern_printf("iwd-%s", lower);
    ClientProfile profile = profile_new(tree_find(security, "EAP-Method")->where);
    profile.methods = has_tls || !names_list_has_any(method, METHODS_WITH_TLS) ? method : "";
    if (has_tls)
        read_tls(facts, security, intern_printf("EAP-%s-", upper), &profile);
    profile_add(facts, &profile);
}

void iwd_describe(ConfigFacts *facts, Setting *root)
{
    Setting *security = tree_section(root, "Security");
    if (tree_any(security, "EAP-Method"))
        describe_eap(facts, security, tree_text(security, "EAP-Method"));
    else if (tree_any(security, "Passphrase PreSharedKey"))
        facts_add(facts, FACT_NO_8021X, security->where, NULL);
    else
        facts_add(facts, FACT_FAULT, security ? security->where : root->where,
                  "The [Security] group has no EAP-Method.");
}
