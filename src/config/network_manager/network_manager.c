/* A NetworkManager keyfile, by nm-settings-keyfile(5). NetworkManager hands its settings to wpa_supplicant, whose
 * defaults fill in the rest. */
#include "config/formats.h"

#include "base/names.h"
#include "config/wpa_supplicant/supplicants.h"

#define EMBEDDED "data:;base64,"

/* NMSetting8021xAuthFlags. The three lowest bits turn TLS 1.0 to 1.2 off, and three from bit 5 turn them on. */
enum { OFF_1_3 = 0x10, ON_SHIFT = 5, ON_1_3 = 0x100 };

/* GKeyFile reads the values, as in NetworkManager; this adds their lines. */
static void index_lines(Setting *root, GKeyFile *file, char *text)
{
    Setting *group = NULL;
    for (guint number = 1; text; number++) {
        char *line = g_strstrip(strsep(&text, "\n"));
        Site place = place_at(root->place, number);
        if (*line == '[') {
            line++;
            const char *name = strsep(&line, "]");
            group = tree_section(root, name);
            group = group ? group : tree_add_section(root, name, NULL, place);
        } else if (group && *line != '#' && strchr(line, '=')) {
            const char *key = g_strchomp(strsep(&line, "="));
            Setting *known = tree_find(group, key);
            g_autofree char *value = known ? NULL : g_key_file_get_string(file, group->name, key, NULL);
            if (known)
                known->place = place;
            else
                tree_add(group, key, value ? value : line, place, LAST_COUNTS);
        }
    }
}

static char *list_of(const Setting *group, const char *names)
{
    const Setting *list = tree_any(group, names);
    return g_strstrip(g_strdelimit(g_strdup(list ? list->value : ""), ";,", ' '));
}

/* A path, base64, or in old files a list of bytes that are a path or the certificate itself. `password` opens PKCS#12.
 */
static Certificates judge_certificate(Audit *audit, const Setting *group, const char *names, CertificateUse use,
                                      const char *password)
{
    const Setting *setting = tree_any(group, names);
    if (!setting)
        return (Certificates){0};
    Site place = tree_place(group, setting->name);
    const char *value = setting->value;
    gboolean is_list = strchr(value, ';') && value[strspn(value, G_CSET_DIGITS "; ")] == '\0';
    g_autoptr(GString) decoded = g_string_new(is_list ? "" : value);
    for (const char *at = value; is_list && *(at += strspn(at, "; ")); at += strspn(at, G_CSET_DIGITS))
        g_string_append_c(decoded, (char)g_ascii_strtoull(at, NULL, 10));
    g_autoptr(GBytes) bytes = g_bytes_new(decoded->str, decoded->len);
    if (g_str_has_prefix(value, EMBEDDED))
        return certificates_unlock_base64(audit, place, use, value + strlen(EMBEDDED), password);
    if (g_str_has_prefix(decoded->str, "file://"))
        return certificates_unlock_file(audit, place, use, decoded->str + strlen("file://"), password);
    if (is_list && *decoded->str != '/')
        return certificates_judge(audit, place, use, bytes, "the embedded data");
    return certificates_unlock_file(audit, place, use, decoded->str, password);
}

static Handshake read_handshake(const Setting *group, guint flags)
{
    Handshake handshake = wpa_supplicant_defaults(tree_place(group, "phase1-auth-flags"));
    handshake.versions = ((~flags | flags >> ON_SHIFT) & VERSION_BEFORE_1_3) | (flags & ON_1_3 ? VERSION_1_3 : 0);
    handshake.most.unsaid = !(flags & OFF_1_3) && (handshake.versions & VERSION_1_2);
    /* The change must leave no gap below TLS 1.3. */
    guint below_gap = !(handshake.versions & VERSION_1_2)   ? VERSION_1_0 | VERSION_1_1
                      : !(handshake.versions & VERSION_1_1) ? VERSION_1_0
                                                            : 0;
    handshake.most.change = intern_printf("# From NetworkManager 1.42:\nphase1-auth-flags=%u",
                                          (flags & ~OFF_1_3 & ~(below_gap << ON_SHIFT)) | below_gap | ON_1_3);
    handshake.least.change =
        intern_printf("phase1-auth-flags=%u", (flags & ~(VERSION_BEFORE_1_3 << ON_SHIFT)) | VERSION_BEFORE_1_3);
    handshake.ciphers.place = group->place;
    if (tree_any(group, "openssl-ciphers"))
        handshake.ciphers =
            (Choice){tree_place(group, "openssl-ciphers"), g_intern_string(tree_text(group, "openssl-ciphers"))};
    if (!g_str_equal(group->place.format, "networkmanager"))
        handshake.most.change = handshake.least.change = NULL;
    return handshake;
}

static void judge_8021x(Audit *audit, const Setting *group)
{
    g_autofree char *methods = list_of(group, "eap"), *inner = list_of(group, "phase2-auth phase2-autheap");
    const Setting *ca = tree_any(group, "ca-cert ca-path"), *phase2 = tree_any(group, "phase2-auth phase2-autheap");
    const char *system = tree_text(group, "system-ca-certs");
    Supplicant supplicant = rules_new_supplicant(tree_place(group, "eap"));
    supplicant.methods = methods;
    supplicant.inner = tree_place(group, phase2 ? phase2->name : "eap");
    supplicant.inner_is_certificate = g_ascii_strcasecmp(inner, "tls") == 0;
    supplicant.trusts_all = system && names_list_has("true 1", system);
    supplicant.trust = tree_place(group, supplicant.trusts_all ? "system-ca-certs" : ca ? ca->name : "ca-cert");
    const char *flags_text = tree_text(group, "phase1-auth-flags");
    guint flags = flags_text ? (guint)g_ascii_strtoull(flags_text, NULL, 10) : 0;
    supplicant.handshake = read_handshake(group, flags);
    Certificates in_file = judge_certificate(audit, group, "ca-cert", USE_SERVER_CA, NULL);
    rules_note_cas(&supplicant, in_file, judge_certificate(audit, group, "ca-path", USE_SERVER_CA, NULL));
    rules_note_client(&supplicant, judge_certificate(audit, group, "client-cert private-key", USE_CLIENT,
                                                     tree_text(group, "private-key-password")));
    if (rules_have_any(tree_text(group, "phase1-fast-provisioning"), "1 3"))
        supplicant.anonymous = tree_place(group, "phase1-fast-provisioning");
    supplicant.validates = ca || supplicant.trusts_all;
    rules_check_names(&supplicant, MATCH_SUBSTRING, tree_text(group, "subject-match"));
    rules_check_names(&supplicant, MATCH_SUFFIX, tree_text(group, "domain-suffix-match"));
    rules_check_names(&supplicant, MATCH_EXACT, tree_text(group, "domain-match"));
    rules_check_names(&supplicant, MATCH_EXACT, tree_text(group, "altsubject-matches"));
    wpa_supplicant_settle_versions(audit, &supplicant, flags >> ON_SHIFT & VERSION_BEFORE_1_3, FALSE);
    rules_judge_supplicant(audit, &supplicant);
    judge_certificate(audit, group, "phase2-ca-cert phase2-ca-path", USE_SERVER_CA, NULL);
    judge_certificate(audit, group, "phase2-client-cert phase2-private-key", USE_CLIENT,
                      tree_text(group, "phase2-private-key-password"));
}

void network_manager_judge(Audit *audit, const Setting *root)
{
    const Setting *group = tree_section(root, "802-1x"), *wifi = tree_section(root, "wifi-security");
    wifi = wifi ? wifi : tree_section(root, "802-11-wireless-security");
    if (group)
        judge_8021x(audit, group);
    else if (g_strcmp0(tree_text(wifi, "auth-alg"), "leap") == 0)
        rules_judge_methods(audit, tree_place(wifi, "auth-alg"), "leap");
    else
        audit_report(audit, root->place, "not-enterprise", NULL);
    g_autofree char *ciphers = list_of(wifi, "pairwise");
    if (g_strcmp0(tree_text(wifi, "key-mgmt"), "ieee8021x") == 0)
        rules_judge_ciphers(audit, tree_place(wifi, "key-mgmt"), "WEP");
    else if (group && wifi)
        rules_judge_accepted_ciphers(audit, tree_place(wifi, "pairwise"),
                                     g_strcmp0(tree_text(wifi, "key-mgmt"), "wpa-eap-suite-b-192") == 0 ? "GCMP-256"
                                     : *ciphers                                                         ? ciphers
                                                                                                        : "CCMP");
}

gboolean network_manager_read(Audit *audit, Site place, char *text, GError **error)
{
    /* GKeyFile's own error quotes the line, which may hold a password. */
    g_autoptr(GKeyFile) file = g_key_file_new();
    if (!g_key_file_load_from_data(file, text, strlen(text), G_KEY_FILE_NONE, NULL))
        return error_input(error, "%s has a line that is no [GROUP], KEY=VALUE or # comment", place.file);
    g_autofree char *name = g_key_file_get_string(file, "connection", "id", NULL);
    place.name = g_intern_string(name);
    g_autoptr(Setting) root = tree_add_section(NULL, "", NULL, place);
    index_lines(root, file, text);
    network_manager_judge(audit, root);
    return TRUE;
}
