/* hostapd.conf with its files of users and RADIUS clients, as hostapd 2.10 reads them (hostapd/config_file.c). A value
 * runs to the end of its line: there are no quotes, and no comments after it. */
#include "config/hostapd/hostapd.h"

#include "base/names.h"
#include "commands/audit/private_key.h"
#include "commands/audit/releases.h"
#include "config/formats.h"

#define REQUIRE "radius_require_message_authenticator"

static gint64 number_of(const Setting *bss, const char *name)
{
    return tree_any(bss, name) ? g_ascii_strtoll(tree_text(bss, name), NULL, 10) : 0;
}

/* Each bss= line starts a network afresh, from the defaults. */
static gboolean parse(Setting *root, char *text, GError **error)
{
    Setting *bss = NULL;
    for (guint number = 1; text; number++) {
        char *value = g_strstrip(strsep(&text, "\n"));
        if (*value == '\0' || *value == '#')
            continue;
        char *name = g_strchomp(strsep(&value, "="));
        Site place = place_at(root->place, number);
        if (!value)
            return error_input(error, "%s:%u: hostapd expects NAME=VALUE here", place.file, number);
        if (!bss || g_str_equal(name, "bss"))
            bss = tree_add_section(root, "bss", NULL, place);
        tree_add(bss, name, g_strchug(value), place, LAST_COUNTS);
    }
    return TRUE;
}

/* The text of the file that a setting names, and that file's place. */
static char *open_named(Audit *audit, const Setting *bss, const char *name, const char *format, Site *place)
{
    Site from = tree_place(bss, name);
    *place = (Site){format, audit_locate(from, tree_text(bss, name))};
    return tree_include(audit, &(Includes){0}, from, place->file);
}

static void judge_clients(Audit *audit, const Setting *bss)
{
    Site place;
    g_autofree char *text = open_named(audit, bss, "radius_server_clients", "hostapd-clients", &place);
    for (char *rest = text; rest;) {
        char *secret = g_strstrip(strsep(&rest, "\n"));
        place.line++;
        if (*strsep(&secret, " \t") != '#' && secret)
            rules_judge_radius(audit, place, g_strchug(secret));
    }
}

/* A line is an identity, methods between commas, perhaps a password, and [2] where it is for the inside of a tunnel.
 * Gives whether TLS may run. */
static gboolean judge_users(Audit *audit, const Setting *bss, Handshake *handshake, gboolean *takes_certificates)
{
    Site place;
    g_autofree char *text = open_named(audit, bss, "eap_user_file", "hostapd-users", &place);
    gboolean has_tls = !text, has_only_fast = text != NULL;
    for (char *rest = text; rest;) {
        char *line = g_strstrip(strsep(&rest, "\n"));
        place.line++;
        gboolean is_inner = strstr(strrchr(line, '"') ? strrchr(line, '"') : line, "[2]") != NULL;
        char *after = *line == '"' ? strchr(line + 1, '"') : *line == '*' ? line : NULL;
        if (!after)
            continue;
        after += 1 + strspn(after + 1, "* \t");
        const char *methods = g_strdelimit(strsep(&after, " \t"), ",", ' ');
        has_tls |= rules_have_any(methods, METHODS_WITH_TLS);
        has_only_fast &= is_inner || !rules_have_any(methods, "tls peap ttls teap");
        *takes_certificates |= rules_have_any(methods, "tls");
        if (!is_inner)
            rules_judge_methods(audit, place, methods);
        else if (!handshake->password.file && !g_str_equal(methods, "TLS"))
            handshake->password = place;
    }
    if (has_only_fast) {
        handshake->versions &= VERSION_BEFORE_1_3;
        handshake->no_tls13 = "EAP-FAST has no form for TLS 1.3.";
    }
    return has_tls;
}

/* The line with TLS 1.3 on and without Suite B, whose signatures rule TLS 1.3 out. */
static const char *change_flags(const char *flags, const char *added)
{
    static const char *const dropped[] = {"[ENABLE-TLSv1.3]", "[DISABLE-TLSv1.3]", "[SUITEB]", "[SUITEB-NO-ECDH]"};
    g_autoptr(GString) kept = g_string_new(flags);
    for (gsize i = 0; i < G_N_ELEMENTS(dropped); i++)
        g_string_replace(kept, dropped[i], "", 0);
    return intern_printf("tls_flags=%s%s[ENABLE-TLSv1.3]", kept->str, added);
}

static Choice choose(const Setting *bss, const char *name, Choice unsaid)
{
    return tree_any(bss, name) ? (Choice){tree_place(bss, name), g_intern_string(tree_text(bss, name))} : unsaid;
}

/* hostapd's Suite B is for RSA keys, and is applied to each connection, over every other setting (tls_openssl.c). */
static void apply_suite_b(Audit *audit, const char *flags, Handshake *handshake)
{
    Site place = handshake->most.place;
    gboolean has_ecdh = !strstr(flags, "[SUITEB-NO-ECDH]");
    if (has_ecdh && !strstr(flags, "[SUITEB]"))
        return;
    if (has_ecdh)
        handshake->groups = (Choice){place, "P-384", .change = handshake->most.change};
    handshake->ciphers = (Choice){place, has_ecdh ? "ECDHE-RSA-AES256-GCM-SHA384:DHE-RSA-AES256-GCM-SHA384"
                                                  : "DHE-RSA-AES256-GCM-SHA384"};
    gboolean is_old = releases_have(audit, place, PROGRAM_HOSTAPD, "2.11") == ANSWER_NO;
    gboolean has_tls13 = !is_old && (handshake->versions & VERSION_1_3);
    handshake->signatures =
        (Choice){place, has_tls13 ? "RSA+SHA384:ecdsa_secp384r1_sha384:rsa_pss_rsae_sha384" : "RSA+SHA384"};
    handshake->versions &= ~(VERSION_1_0 | VERSION_1_1);
}

static Handshake read_handshake(Audit *audit, const Setting *bss)
{
    const char *flags = tree_any(bss, "tls_flags") ? tree_text(bss, "tls_flags") : "";
    Handshake handshake = handshake_new(tree_place(bss, "tls_flags"));
    handshake.on_openssl = handshake.ignores_protocol = handshake.sets_ciphers_first = TRUE;
    handshake.is_remote = !g_str_equal(bss->place.format, "hostapd");
    handshake.versions = VERSION_BEFORE_1_3 | (strstr(flags, "[ENABLE-TLSv1.3]") ? VERSION_1_3 : 0);
    for (guint minor = 0; minor < 3; minor++) {
        if (strstr(flags, intern_printf("[DISABLE-TLSv1.%u]", minor)))
            handshake.versions &= ~(1U << minor);
        /* Naming an old version lowers OpenSSL's minimum to it. */
        if (strstr(flags, intern_printf("[ENABLE-TLSv1.%u]", minor)))
            handshake.insisted |= handshake_range(1U << minor, VERSION_1_2);
    }
    handshake.lowers_security_level = strstr(flags, "[ENABLE-TLSv1.0]") || strstr(flags, "[ENABLE-TLSv1.1]");
    handshake.most.unsaid = !strstr(flags, "TLSv1.3]") && (handshake.versions & VERSION_1_2);
    if (!handshake.is_remote) {
        handshake.most.change = change_flags(flags, "");
        handshake.least.change = change_flags(flags, "[DISABLE-TLSv1.0][DISABLE-TLSv1.1][DISABLE-TLSv1.2]");
    }
    handshake.groups = choose(bss, "openssl_ecdh_curves", handshake.groups);
    handshake.ciphers = choose(bss, "openssl_ciphers", (Choice){bss->place, "DEFAULT:!EXP:!LOW", TRUE});
    handshake.no_dhe =
        !tree_any(bss, "dh_file") && releases_have(audit, bss->place, PROGRAM_HOSTAPD, "2.11") == ANSWER_NO;
    apply_suite_b(audit, flags, &handshake);
    if (number_of(bss, "tls_session_lifetime") > 0)
        handshake.resumption = tree_place(bss, "tls_session_lifetime");
    return handshake;
}

static Certificates judge_file(Audit *audit, const Setting *bss, const char *names, CertificateUse use)
{
    const Setting *file = tree_any(bss, names);
    return file ? certificates_judge_file(audit, tree_place(bss, file->name), use, file->value) : (Certificates){0};
}

static void judge_own_certificates(Audit *audit, const Setting *bss, Handshake *handshake)
{
    static const char *const names[] = {"server_cert private_key", "server_cert2 private_key2"};
    gboolean has_rsa = FALSE, are_known = TRUE;
    for (gsize i = 0; i < G_N_ELEMENTS(names); i++) {
        if (!tree_any(bss, names[i]))
            continue;
        Certificates own = judge_file(audit, bss, names[i], USE_SERVER);
        const char *key = strchr(names[i], ' ') + 1;
        private_key_check(audit, tree_place(bss, key), tree_text(bss, key), tree_any(bss, names[i])->value);
        has_rsa |= own.may_be_rsa;
        are_known &= own.key != 0;
        handshake->keys |= own.key;
        handshake->has_post_quantum_certificate |= own.has_post_quantum;
        handshake->rsa_bits = own.key == KEY_RSA ? own.key_bits : handshake->rsa_bits;
        if (!handshake->certificate.file || own.has_post_quantum)
            handshake->certificate = tree_place(bss, tree_any(bss, names[i])->name);
    }
    handshake->keys = are_known ? handshake->keys : 0;
    handshake->no_rsa_key = !has_rsa;
}

static void judge_eap_server(Audit *audit, const Setting *bss)
{
    Handshake handshake = read_handshake(audit, bss);
    gboolean takes_certificates = FALSE;
    gboolean has_tls = !tree_any(bss, "eap_user_file") || judge_users(audit, bss, &handshake, &takes_certificates);
    if (!has_tls || !tree_any(bss, "server_cert private_key server_cert2 ca_cert"))
        return;
    judge_own_certificates(audit, bss, &handshake);
    if (judge_file(audit, bss, "ca_cert", USE_CLIENT_CA).has_public && takes_certificates)
        rules_judge_public_cas(audit, tree_place(bss, "ca_cert"), "public-client-ca",
                               tree_any(bss, "check_cert_subject") != NULL);
    if (handshake.versions)
        handshake_add(audit, &handshake);
    else
        audit_report(audit, handshake.most.place, "cannot-authenticate",
                     "tls_flags leaves no TLS version on that the EAP methods can use.");
}

/* hostapd stops at a setting that it does not know. */
static void check_settings_exist(Audit *audit, const Setting *bss)
{
    const Setting *newer =
        tree_any(bss, REQUIRE " auth_server_type auth_server_ca_cert auth_server_client_cert acct_server_type");
    Answer is_new = releases_have(audit, bss->place, PROGRAM_HOSTAPD, "2.11");
    if (!newer || !g_str_equal(bss->place.format, "hostapd"))
        return;
    if (is_new == ANSWER_NO)
        audit_report(audit, tree_place(bss, newer->name), "cannot-authenticate",
                     intern_printf("hostapd does not start: it has %s only from 2.11.", newer->name));
    else if (is_new == ANSWER_DEPENDS)
        audit_assume(audit,
                     intern_printf("Files with %s are read by hostapd 2.11 or later. An older one does not start "
                                   "with it; --server names the version in use.",
                                   newer->name));
}

/* hostapd always demands the attribute with EAP, so before 2.11 only its questions about MAC addresses are open. */
static void judge_message_authenticator(Audit *audit, const Setting *bss)
{
    if (tree_any(bss, REQUIRE) && number_of(bss, REQUIRE) == 0)
        audit_report(audit, tree_place(bss, REQUIRE), "no-message-authenticator", NULL);
    else if (!tree_any(bss, REQUIRE) && number_of(bss, "macaddr_acl") == 2 &&
             releases_have(audit, bss->place, PROGRAM_HOSTAPD, "2.11") != ANSWER_YES)
        audit_report_row(audit, tree_place(bss, "macaddr_acl"), "no-message-authenticator",
                         intern_printf("hostapd takes answers about MAC addresses without it. %s",
                                       releases_say_before(audit, bss->place, PROGRAM_HOSTAPD, "2.11")),
                         "upgrade-for-message-authenticator", NULL);
}

static void judge_radius_servers(Audit *audit, const Setting *bss)
{
    gboolean is_tls = FALSE;
    const Setting *secret = NULL;
    for (guint i = 0; i <= bss->children->len; i++) {
        const Setting *setting = i < bss->children->len ? bss->children->pdata[i] : NULL;
        Site place = place_at(bss->place, setting ? setting->place.line : 0);
        place.part = "radius";
        if (!setting || g_str_equal(setting->name, "auth_server_addr")) {
            if (secret && !is_tls)
                rules_judge_radius(audit, place_at(place, secret->place.line), secret->value);
            secret = NULL;
            is_tls = FALSE;
        } else if (g_str_equal(setting->name, "auth_server_shared_secret")) {
            secret = setting;
        } else if (g_str_equal(setting->name, "auth_server_type") && g_str_equal(setting->value, "TLS")) {
            is_tls = TRUE;
            audit_report(audit, place, "unknown-key-exchange", "OpenSSL picks RadSec's version and groups.");
        } else if (names_list_has("auth_server_ca_cert auth_server_client_cert", setting->name)) {
            certificates_judge_file(audit, place, strstr(setting->name, "_ca_") ? USE_SERVER_CA : USE_CLIENT,
                                    setting->value);
        }
    }
    check_settings_exist(audit, bss);
    judge_message_authenticator(audit, bss);
}

/* wpa_pairwise is TKIP by default, and stands in for a missing rsn_pairwise. */
static void judge_ciphers(Audit *audit, const Setting *bss)
{
    gint64 versions = number_of(bss, "wpa");
    if (!versions && (number_of(bss, "wep_key_len_unicast") || number_of(bss, "wep_key_len_broadcast")))
        rules_judge_ciphers(audit, tree_place(bss, "wep_key_len_unicast"), "WEP");
    else if (!versions && number_of(bss, "ieee8021x") && tree_any(bss, "ssid ssid2") &&
             !rules_have_any(tree_text(bss, "driver"), "wired none"))
        audit_report(audit, tree_place(bss, "wpa"), "broken-wifi-cipher",
                     "Without wpa, the air is not encrypted at all.");
    if (versions && tree_any(bss, "group_cipher"))
        rules_judge_ciphers(audit, tree_place(bss, "group_cipher"), tree_text(bss, "group_cipher"));
    for (gint64 version = 1; version <= 2; version++) {
        const Setting *list = tree_any(bss, version == 1 ? "wpa_pairwise" : "rsn_pairwise wpa_pairwise");
        if (versions & version)
            rules_judge_ciphers(audit, tree_place(bss, list ? list->name : "wpa"), list ? list->value : "TKIP");
    }
}

void hostapd_judge(Audit *audit, Setting *bss)
{
    const Setting *name = tree_any(bss, "ssid bss interface");
    bss->place.name = name ? g_intern_string(name->value) : NULL;
    gboolean serves = tree_any(bss, "radius_server_clients") != NULL;
    /* eap_server=1 alone is also how WPS is turned on. */
    if (!serves && !number_of(bss, "ieee8021x") && !tree_any(bss, "auth_server_addr eap_user_file server_cert")) {
        audit_report(audit, bss->place, "not-enterprise", NULL);
        return;
    }
    if (serves)
        judge_clients(audit, bss);
    if (serves || number_of(bss, "eap_server"))
        judge_eap_server(audit, bss);
    judge_radius_servers(audit, bss);
    judge_ciphers(audit, bss);
}

gboolean hostapd_read(Audit *audit, Site place, char *text, GError **error)
{
    g_autoptr(Setting) root = tree_add_section(NULL, "", NULL, place);
    if (!parse(root, text, error))
        return FALSE;
    for (guint i = 0; i < root->children->len; i++)
        hostapd_judge(audit, root->children->pdata[i]);
    return TRUE;
}
