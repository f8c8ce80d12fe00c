/* A Red Hat ifcfg file, as NetworkManager reads it (nm-settings-ifcfg-rh(5)). It is judged as the keyfile that it
 * stands for. Its keys- file adds only passwords. */
#include "config/formats.h"

#include "base/names.h"
#include "config/translation.h"
#include "config/wpa_supplicant/supplicants.h"

#define PREFIX "IEEE_8021X_"
#define YES "yes true t y 1"

static const Rename renames[] = {
    {PREFIX "CA_PATH", "ca-path"},
    {PREFIX "CLIENT_CERT", "client-cert"},
    {PREFIX "PRIVATE_KEY", "private-key"},
    {PREFIX "SUBJECT_MATCH", "subject-match"},
    {PREFIX "DOMAIN_MATCH", "domain-match"},
    {PREFIX "DOMAIN_SUFFIX_MATCH", "domain-suffix-match"},
    {PREFIX "OPENSSL_CIPHERS", "openssl-ciphers"},
    {PREFIX "INNER_CA_CERT", "phase2-ca-cert"},
    {PREFIX "PHASE2_CA_PATH", "phase2-ca-path"},
    {PREFIX "INNER_CLIENT_CERT", "phase2-client-cert"},
    {PREFIX "INNER_PRIVATE_KEY", "phase2-private-key"},
    {0},
};

/* The bits of NMSetting8021xAuthFlags, from the lowest. */
static const char *const flag_names[] = {"tls-1-0-disable",         "tls-1-1-disable", "tls-1-2-disable",
                                         "tls-disable-time-checks", "tls-1-3-disable", "tls-1-0-enable",
                                         "tls-1-1-enable",          "tls-1-2-enable",  "tls-1-3-enable"};

/* Whether a shell would expand a variable or run a command in it. */
static gboolean needs_shell(const char *value)
{
    for (char quote = 0; *value && (quote || !g_ascii_isspace(*value)); value++) {
        if (quote == '\'')
            quote = *value == quote ? 0 : quote;
        else if (*value == '$' || *value == '`')
            return TRUE;
        else if (*value == '\\' && value[1])
            value++;
        else if (*value == '"' || (*value == '\'' && !quote))
            quote = quote ? 0 : *value;
    }
    return FALSE;
}

/* NetworkManager passes over other lines, and takes for empty a value that is more than one plain word of the shell. */
static void parse(Audit *audit, Setting *root, char *text)
{
    for (guint number = 1; text; number++) {
        char *line = g_strstrip(strsep(&text, "\n"));
        char *value = line + strspn(line, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_");
        Site place = place_at(root->place, number);
        if (*value != '=')
            continue;
        *value++ = '\0';
        if (g_str_has_suffix(value, ";"))
            value[strlen(value) - 1] = '\0';
        value += g_str_has_prefix(value, "$'");
        g_auto(GStrv) words = NULL;
        gboolean is_plain = !g_ascii_isspace(*value) && !needs_shell(value) &&
                            g_shell_parse_argv(value, NULL, &words, NULL) && !words[1];
        tree_add(root, line, is_plain ? words[0] : "", place, LAST_COUNTS);
        gboolean matters = g_str_has_prefix(line, PREFIX) || names_list_has("KEY_MGMT CIPHER_PAIRWISE", line);
        if (*value && !is_plain && matters && !strstr(line, "PASSWORD") && !strstr(line, "IDENTITY"))
            audit_report(audit, place, "unknown-setting",
                         "This value needs a shell or quotes. NetworkManager takes it for empty.");
    }
}

static void read_keys_file(Audit *audit, Site place)
{
    g_autofree char *name = g_path_get_basename(place.file);
    if (!g_str_has_prefix(name, "ifcfg-"))
        return;
    GBytes *keys = audit_open(audit, audit_locate(place, intern_printf("keys-%s", name + strlen("ifcfg-"))), NULL);
    if (keys)
        g_bytes_unref(keys);
}

static char *lower(const Setting *file, const char *name)
{
    return g_ascii_strdown(tree_any(file, name) ? tree_text(file, name) : "", -1);
}

static void translate_flags(Audit *audit, Setting *group, const Setting *file)
{
    g_autofree char *text = lower(file, PREFIX "PHASE1_AUTH_FLAGS");
    g_auto(GStrv) words = g_strsplit_set(text, " \t,", -1);
    guint64 flags = 0;
    for (char **word = words; *word; word++) {
        guint64 bits = 0;
        for (guint i = 0; i < G_N_ELEMENTS(flag_names); i++)
            bits |= g_str_equal(*word, flag_names[i]) ? 1U << i : 0;
        char *end = *word;
        flags |= bits ? bits : g_ascii_strtoull(*word, &end, 0);
        if (!bits && *end && !g_str_equal(*word, "none"))
            audit_report(audit, tree_place(file, PREFIX "PHASE1_AUTH_FLAGS"), "unknown-setting",
                         "A flag here is not one that pqtoll knows.");
    }
    if (*text)
        translation_set(group, "phase1-auth-flags", intern_printf("%u", (guint)flags), file,
                        PREFIX "PHASE1_AUTH_FLAGS");
}

/* The first inner method counts, and the first of those that start with "eap-". */
static void translate_inner(Audit *audit, Setting *group, const Setting *file)
{
    g_autofree char *text = lower(file, PREFIX "INNER_AUTH_METHODS");
    g_auto(GStrv) words = g_strsplit(text, " ", -1);
    for (char **word = words; *word; word++) {
        gboolean is_eap = g_str_has_prefix(*word, "eap-");
        const char *name = is_eap ? "phase2-autheap" : "phase2-auth";
        if (**word && !tree_find(group, name))
            translation_set(group, name, *word + (is_eap ? strlen("eap-") : 0), file, PREFIX "INNER_AUTH_METHODS");
    }
    if (!*text && rules_have_any(tree_text(group, "eap"), METHODS_WITH_TUNNEL))
        audit_report(audit, tree_place(group, "eap"), "cannot-authenticate",
                     "NetworkManager refuses a tunnel without " PREFIX "INNER_AUTH_METHODS.");
}

static void translate_8021x(Audit *audit, Setting *root, const Setting *file)
{
    Setting *group = tree_add_section(root, "802-1x", NULL, tree_place(file, PREFIX "EAP_METHODS"));
    g_autofree char *methods = lower(file, PREFIX "EAP_METHODS"), *names = lower(file, PREFIX "ALTSUBJECT_MATCHES");
    translation_set(group, "eap", methods, file, PREFIX "EAP_METHODS");
    translation_copy(group, file, renames);
    /* NetworkManager does not read it for EAP-FAST. */
    if (rules_have_any(methods, "tls peap ttls"))
        translation_copy(group, file, (const Rename[]){{PREFIX "CA_CERT", "ca-cert"}, {0}});
    translation_set(group, "altsubject-matches", g_strdelimit(names, " \t", ';'), file, PREFIX "ALTSUBJECT_MATCHES");
    if (rules_have_any(tree_text(file, PREFIX "SYSTEM_CA_CERTS"), YES))
        translation_set(group, "system-ca-certs", "true", file, PREFIX "SYSTEM_CA_CERTS");
    if (rules_have_any(tree_text(file, PREFIX "FAST_PROVISIONING"), "allow-unauth"))
        translation_set(group, "phase1-fast-provisioning", "1", file, PREFIX "FAST_PROVISIONING");
    translate_flags(audit, group, file);
    translate_inner(audit, group, file);
}

static void translate_wifi(Setting *root, const Setting *file)
{
    Setting *group = tree_add_section(root, "wifi-security", NULL, tree_place(file, "KEY_MGMT"));
    g_autofree char *management = lower(file, "KEY_MGMT"), *mode = lower(file, "SECURITYMODE");
    translation_set(group, "key-mgmt", management, file, "KEY_MGMT");
    translation_set(group, "auth-alg", mode, file, "SECURITYMODE");
    translation_copy(group, file, (const Rename[]){{"CIPHER_PAIRWISE", "pairwise"}, {0}});
}

static void judge(Audit *audit, const Setting *file)
{
    g_autoptr(Setting) root = tree_add_section(NULL, "", NULL, file->place);
    const char *management = tree_text(file, "KEY_MGMT");
    gboolean is_on = rules_have_any(management, "WPA-EAP WPA-EAP-SUITE-B-192 IEEE8021X");
    gboolean has_methods = tree_any(file, PREFIX "EAP_METHODS") != NULL;
    if (has_methods && !management)
        audit_report(audit, tree_place(file, PREFIX "EAP_METHODS"), "cannot-authenticate",
                     "Without KEY_MGMT, NetworkManager does not use 802.1X.");
    if (is_on && !has_methods && !rules_have_any(tree_text(file, "SECURITYMODE"), "leap")) {
        audit_report(audit, tree_place(file, "KEY_MGMT"), "cannot-authenticate",
                     "NetworkManager refuses 802.1X without " PREFIX "EAP_METHODS.");
        return;
    }
    if (has_methods && (is_on || !management))
        translate_8021x(audit, root, file);
    if (tree_any(file, "ESSID") || rules_have_any(tree_text(file, "TYPE"), "Wireless"))
        translate_wifi(root, file);
    network_manager_judge(audit, root);
}

gboolean ifcfg_read(Audit *audit, Site place, char *text, GError **error)
{
    g_autoptr(Setting) file = tree_add_section(NULL, "", NULL, place);
    parse(audit, file, text);
    const Setting *name = tree_any(file, "NAME ESSID DEVICE");
    file->place.name = name ? g_intern_string(name->value) : NULL;
    read_keys_file(audit, place);
    if (tree_any(file, "WIRELESS_EAP_MODE WIRELESS_WPA_CONF") ||
        strstr(tree_any(file, "WIRELESS_AUTH_MODE") ? tree_text(file, "WIRELESS_AUTH_MODE") : "", "eap"))
        return error_unassessed(error, "%s has SUSE's settings for 802.1X, and not Red Hat's", place.file);
    if (!name && !tree_any(file, "TYPE KEY_MGMT BOOTPROTO ONBOOT " PREFIX "EAP_METHODS"))
        audit_report(audit, place, "unknown-setting", "It has only a connection's secrets. Audit its ifcfg- file.");
    else
        judge(audit, file);
    return TRUE;
}
