/* A network file of iwd, or of its wired counterpart ead, by iwd.network(5). iwd has a TLS library of its own, which
 * ends at TLS 1.2 and offers RSA key transport. */
#include "config/formats.h"

#include "base/names.h"

#define PEM_GROUP "[@pem@"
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
static gboolean parse(Setting *root, char *text, GError **error)
{
    Setting *group = NULL;
    for (guint number = 1; text; number++) {
        char *line = g_strstrip(strsep(&text, "\n"));
        Site place = place_at(root->place, number);
        if (*line == '\0' || *line == '#')
            continue;
        if (*line == '[' && g_str_has_suffix(line, "]")) {
            line[strlen(line) - 1] = '\0';
            g_autofree char *pem = g_str_has_prefix(line, PEM_GROUP) ? take_pem(&text, &number) : NULL;
            if (pem)
                tree_add(root, line + strlen(PEM_GROUP), pem, place, FIRST_COUNTS);
            else
                group = tree_add_section(root, line + 1, NULL, place);
        } else if (group && strchr(line, '=')) {
            const char *key = g_strchomp(strsep(&line, "="));
            tree_add(group, key, g_strchug(line), place, FIRST_COUNTS);
        } else {
            return error_input(error, "%s:%u: iwd expects [GROUP], KEY=VALUE or a # comment here", place.file, number);
        }
    }
    return TRUE;
}

/* NULL where it is empty. `prefix` is as "EAP-PEAP-". */
static const Setting *find(const Setting *security, const char *prefix, const char *name)
{
    return tree_any(security, intern_printf("%s%s", prefix, name));
}

static Certificates judge_certificate(Audit *audit, const Setting *setting, CertificateUse use)
{
    if (!setting)
        return (Certificates){0};
    if (!g_str_has_prefix(setting->value, EMBEDDED))
        return certificates_judge_file(audit, setting->place, use, setting->value);
    const char *pem = tree_text(setting->parent->parent, setting->value + strlen(EMBEDDED));
    if (!pem) {
        audit_report(audit, setting->place, "cannot-authenticate", "The file has no embedded PEM of this name.");
        return (Certificates){0};
    }
    g_autoptr(GBytes) bytes = g_bytes_new_take(g_strdup(pem), strlen(pem));
    return certificates_judge(audit, setting->place, use, bytes, "the embedded PEM");
}

static Certificates judge_client(Audit *audit, const Setting *security, const char *prefix)
{
    const Setting *bundle = find(security, prefix, "ClientKeyBundle");
    return judge_certificate(audit, bundle ? bundle : find(security, prefix, "ClientCert"), USE_CLIENT);
}

static void read_names(Audit *audit, const Setting *mask, Supplicant *supplicant)
{
    rules_check_names(supplicant, MATCH_WILDCARD, mask ? mask->value : NULL);
    if (mask && !supplicant->validates)
        audit_report(audit, mask->place, "cannot-authenticate", "iwd refuses a ServerDomainMask without a CACert.");
}

static void read_tls(Audit *audit, const Setting *security, const char *prefix, Supplicant *supplicant)
{
    const Setting *ca = find(security, prefix, "CACert"), *inner = find(security, prefix, "Phase2-Method");
    const Setting *resumes = find(security, prefix, "FastReauthentication");
    supplicant->trust = ca ? ca->place : supplicant->place;
    supplicant->validates = ca != NULL;
    Certificates cas = judge_certificate(audit, ca, USE_SERVER_CA);
    supplicant->trusts_all = cas.are_public;
    supplicant->trusts_public = cas.has_public;
    if (cas.are_post_quantum)
        audit_report(audit, supplicant->trust, "cannot-authenticate",
                     "iwd cannot verify a post-quantum CA's signature.");
    read_names(audit, find(security, prefix, "ServerDomainMask"), supplicant);
    rules_note_client(supplicant, judge_client(audit, security, prefix));
    supplicant->inner = inner ? inner->place : supplicant->place;
    supplicant->inner_is_certificate = inner && g_ascii_strcasecmp(inner->value, "TLS") == 0;
    if (supplicant->inner_is_certificate) {
        judge_certificate(audit, find(security, prefix, "Phase2-TLS-CACert"), USE_SERVER_CA);
        judge_client(audit, security, intern_printf("%sPhase2-TLS-", prefix));
    }
    supplicant->handshake.versions = VERSION_BEFORE_1_3;
    supplicant->handshake.no_tls13 = "iwd has no TLS 1.3. wpa_supplicant has.";
    audit_report(audit, supplicant->place, "rsa-key-transport", "iwd offers them, and has no setting for its ciphers.");
    if (!resumes || !names_list_has("false 0", resumes->value))
        supplicant->handshake.resumption = resumes ? resumes->place : supplicant->place;
}

/* The names of the settings hold the method's, so each method has its own lines in data/changes/. */
static void judge_eap(Audit *audit, Setting *security, const char *method)
{
    g_autofree char *lower = g_ascii_strdown(method, -1), *upper = g_ascii_strup(method, -1);
    gboolean has_tls = names_list_has("tls peap ttls", method);
    for (guint i = 0; has_tls && i < security->children->len; i++)
        ((Setting *)security->children->pdata[i])->place.format = intern_printf("iwd-%s", lower);
    Supplicant supplicant = rules_new_supplicant(tree_find(security, "EAP-Method")->place);
    supplicant.methods = has_tls || !rules_have_any(method, METHODS_WITH_TLS) ? method : "";
    if (has_tls)
        read_tls(audit, security, intern_printf("EAP-%s-", upper), &supplicant);
    rules_judge_supplicant(audit, &supplicant);
}

gboolean iwd_read(Audit *audit, Site place, char *text, GError **error)
{
    g_autoptr(Setting) root = tree_add_section(NULL, "", NULL, place);
    if (!parse(root, text, error))
        return FALSE;
    Setting *security = tree_section(root, "Security");
    if (tree_any(security, "EncryptedSecurity"))
        return error_unassessed(error, "iwd has encrypted the [Security] group of %s", place.file);
    if (tree_any(security, "EAP-Method"))
        judge_eap(audit, security, tree_text(security, "EAP-Method"));
    else if (tree_any(security, "Passphrase PreSharedKey"))
        audit_report(audit, security->place, "not-enterprise", NULL);
    else
        audit_report(audit, security ? security->place : place, "cannot-authenticate",
                     "The [Security] group has no EAP-Method.");
    return TRUE;
}
