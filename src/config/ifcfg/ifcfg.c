/* A Red Hat ifcfg file, as NetworkManager reads it (nm-settings-ifcfg-rh(5)). It is described as the keyfile that it
 * stands for.  */
#include "base/names.h"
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

/* It holds only passwords. Opening it records it as a part of this file. */
static void open_keys_file(ConfigFiles *files, Location where)
{
    g_autofree char *name = g_path_get_basename(where.file);
    if (g_str_has_prefix(name, "ifcfg-"))
        g_bytes_unref(
            config_open(files, config_locate(files, where, intern_printf("keys-%s", name + strlen("ifcfg-"))), NULL));
}

/* NetworkManager passes over other lines, and takes for empty a value that is more than one plain word of the shell. */
gboolean ifcfg_parse(ConfigFiles *files, Setting *root, char *text, GError **error)
{
    for (guint number = 1; text; number++) {
        char *line = g_strstrip(strsep(&text, "\n"));
        char *value = line + strspn(line, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_");
        Location where = location_at(root->where, number);
        if (*value != '=')
            continue;
        *value++ = '\0';
        if (g_str_has_suffix(value, ";"))
            value[strlen(value) - 1] = '\0';
        value += g_str_has_prefix(value, "$'");
        g_auto(GStrv) words = NULL;
        gboolean is_plain = !g_ascii_isspace(*value) && !needs_shell(value) &&
                            g_shell_parse_argv(value, NULL, &words, NULL) && !words[1];
        tree_add(root, line, is_plain ? words[0] : "", where, LAST_COUNTS);
        gboolean matters = g_str_has_prefix(line, PREFIX) || names_list_has("KEY_MGMT CIPHER_PAIRWISE", line);
        if (*value && !is_plain && matters && !strstr(line, "PASSWORD") && !strstr(line, "IDENTITY"))
            config_note(files, FACT_UNKNOWN_SETTING, where,
                        "This value needs a shell or quotes. NetworkManager takes it for empty.");
    }
    open_keys_file(files, root->where);
    if (tree_any(root, "WIRELESS_EAP_MODE WIRELESS_WPA_CONF") ||
        strstr(tree_text_or(root, "WIRELESS_AUTH_MODE", ""), "eap"))
        return error_unsupported(error, "%s has SUSE's settings for 802.1X, and not Red Hat's", root->where.file);
    return TRUE;
}

static char *lower(const Setting *file, const char *name)
{
    return g_ascii_strdown(tree_text_or(file, name, ""), -1);
}

static void translate_flags(ConfigFacts *facts, Setting *group, const Setting *file)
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
            facts_add(facts, FACT_UNKNOWN_SETTING, tree_location(file, PREFIX "PHASE1_AUTH_FLAGS"),
                      "A flag here is not one that pqtoll knows.");
    }
    if (*text)
        tree_set_from(group, "phase1-auth-flags", intern_printf("%u", (guint)flags), file, PREFIX "PHASE1_AUTH_FLAGS");
}

/* The first inner method counts, and the first of those that start with "eap-". */
static void translate_inner(ConfigFacts *facts, Setting *group, const Setting *file)
{
    g_autofree char *text = lower(file, PREFIX "INNER_AUTH_METHODS");
    g_auto(GStrv) words = g_strsplit(text, " ", -1);
    for (char **word = words; *word; word++) {
        gboolean is_eap = g_str_has_prefix(*word, "eap-");
        const char *name = is_eap ? "phase2-autheap" : "phase2-auth";
        if (**word && !tree_find(group, name))
            tree_set_from(group, name, *word + (is_eap ? strlen("eap-") : 0), file, PREFIX "INNER_AUTH_METHODS");
    }
    if (!*text && names_list_has_any(tree_text(group, "eap"), METHODS_WITH_TUNNEL))
        facts_add(facts, FACT_FAULT, tree_location(group, "eap"),
                  "NetworkManager refuses a tunnel without " PREFIX "INNER_AUTH_METHODS.");
}

static void translate_8021x(ConfigFacts *facts, Setting *root, const Setting *file)
{
    Setting *group = tree_add_section(root, "802-1x", NULL, tree_location(file, PREFIX "EAP_METHODS"));
    g_autofree char *methods = lower(file, PREFIX "EAP_METHODS"), *names = lower(file, PREFIX "ALTSUBJECT_MATCHES");
    tree_set_from(group, "eap", methods, file, PREFIX "EAP_METHODS");
    tree_copy(group, file, renames);
    /* NetworkManager does not read it for EAP-FAST. */
    if (names_list_has_any(methods, "tls peap ttls"))
        tree_copy(group, file, (const Rename[]){{PREFIX "CA_CERT", "ca-cert"}, {0}});
    tree_set_from(group, "altsubject-matches", g_strdelimit(names, " \t", ';'), file, PREFIX "ALTSUBJECT_MATCHES");
    if (names_list_has_any(tree_text(file, PREFIX "SYSTEM_CA_CERTS"), YES))
        tree_set_from(group, "system-ca-certs", "true", file, PREFIX "SYSTEM_CA_CERTS");
    if (names_list_has_any(tree_text(file, PREFIX "FAST_PROVISIONING"), "allow-unauth"))
        tree_set_from(group, "phase1-fast-provisioning", "1", file, PREFIX "FAST_PROVISIONING");
    translate_flags(facts, group, file);
    translate_inner(facts, group, file);
}

static void translate_wifi(Setting *root, const Setting *file)
{
    Setting *group = tree_add_section(root, "wifi-security", NULL, tree_location(file, "KEY_MGMT"));
    g_autofree char *management = lower(file, "KEY_MGMT"), *mode = lower(file, "SECURITYMODE");
    tree_set_from(group, "key-mgmt", management, file, "KEY_MGMT");
    tree_set_from(group, "auth-alg", mode, file, "SECURITYMODE");
    tree_copy(group, file, (const Rename[]){{"CIPHER_PAIRWISE", "pairwise"}, {0}});
}

static void describe_connection(ConfigFacts *facts, const Setting *file)
{
    g_autoptr(Setting) root = tree_new(file->where);
    const char *management = tree_text(file, "KEY_MGMT");
    gboolean is_on = names_list_has_any(management, "WPA-EAP WPA-EAP-SUITE-B-192 IEEE8021X");
    gboolean has_methods = tree_any(file, PREFIX "EAP_METHODS") != NULL;
    if (has_methods && !management)
        facts_add(facts, FACT_FAULT, tree_location(file, PREFIX "EAP_METHODS"),
                  "Without KEY_MGMT, NetworkManager does not use 802.1X.");
    if (is_on && !has_methods && !names_list_has_any(tree_text(file, "SECURITYMODE"), "leap")) {
        facts_add(facts, FACT_FAULT, tree_location(file, "KEY_MGMT"),
                  "NetworkManager refuses 802.1X without " PREFIX "EAP_METHODS.");
        return;
    }
    if (has_methods && (is_on || !management))
        translate_8021x(facts, root, file);
    if (tree_any(file, "ESSID") || names_list_has_any(tree_text(file, "TYPE"), "Wireless"))
        translate_wifi(root, file);
    network_manager_describe(facts, root);
}

void ifcfg_describe(ConfigFacts *facts, Setting *root)
{
    root->where.name = g_intern_string(tree_text_or(root, "NAME ESSID DEVICE", NULL));
    if (!root->where.name && !tree_any(root, "TYPE KEY_MGMT BOOTPROTO ONBOOT " PREFIX "EAP_METHODS"))
        facts_add(facts, FACT_UNKNOWN_SETTING, root->where,
                  "It has only a connection's secrets. Audit its ifcfg- file.");
    else
        describe_connection(facts, root);
}
