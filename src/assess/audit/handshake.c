#include "assess/audit/handshake.h"

#include <openssl/ssl.h>

#include "base/names.h"
#include "record/cell.h"

/* TLS_DEFAULT_GROUP_LIST of OpenSSL 3.5. Earlier versions have only its classical groups. */
#define DEFAULT_GROUPS "X25519MLKEM768:X25519:secp256r1:X448:secp384r1:secp521r1:ffdhe2048:ffdhe3072"
#define OTHER_CLASSICAL_GROUPS                                                                                         \
    "X448 prime256v1 secp224r1 P-224 secp256k1 ffdhe2048 ffdhe3072 ffdhe4096 ffdhe6144 ffdhe8192 brainpoolP256r1 "     \
    "brainpoolP384r1 brainpoolP512r1 brainpoolP256r1tls13 brainpoolP384r1tls13 brainpoolP512r1tls13"

enum { MOST_GROUPS = 256 };

static const char *const version_names[] = {"1.0", "1.1", "1.2", "1.3"};

Handshake handshake_new(Site place)
{
    Choice unsaid = {place, .unsaid = TRUE};
    return (Handshake){.most = unsaid, .least = unsaid, .groups = unsaid, .ciphers = unsaid};
}

TlsVersions handshake_version(const char *text)
{
    text += g_str_has_prefix(text, "TLSv") ? strlen("TLSv") : 0;
    for (guint i = 0; i < G_N_ELEMENTS(version_names); i++)
        if (g_str_equal(text, version_names[i]))
            return 1U << i;
    return g_str_equal(text, "1") ? VERSION_1_0 : 0;
}

TlsVersions handshake_range(TlsVersions least, TlsVersions most)
{
    return least && most ? (2 * most - 1) & ~(least - 1) : 0;
}

void handshake_add(Audit *audit, const Handshake *handshake)
{
    g_array_append_vals(audit->handshakes, handshake, 1);
}

/* `value` takes the place of {} in the lines to change. */
static void report_value(Audit *audit, const Handshake *handshake, const Choice *choice, const char *id,
                         const char *detail, const char *value)
{
    const char *lines = choice->change ? choice->change : audit_change(audit, choice->place.format, id);
    g_autoptr(GString) change = g_string_new(lines);
    if (value)
        g_string_replace(change, "{}", value, 1);
    gboolean is_classical = risks_find(audit->risks, id)->effort == EFFORT_PER_SESSION;
    audit_report_change(audit, choice->place, handshake->is_radsec && is_classical ? "radsec-classical" : id, detail,
                        lines ? change->str : NULL);
}

static void report(Audit *audit, const Handshake *handshake, const Choice *choice, const char *id, const char *detail)
{
    report_value(audit, handshake, choice, id, detail, NULL);
}

static Asset identify_group(const Catalog *catalog, const char *name)
{
    for (guint i = 0; i < catalog->algorithms->len; i++) {
        const Algorithm *known = catalog->algorithms->pdata[i];
        gboolean is_classical = g_str_equal(known->family, "classical");
        if (known->kind != ALGORITHM_KEM || !(is_classical || known->level > 0))
            continue;
        /* OpenSSL takes P-256 and secp256r1, but only MLKEM768 and not ML-KEM-768. */
        if (g_ascii_strcasecmp(name, known->tls_name) == 0 || (is_classical && names_equal(name, known->name)))
            return (Asset){ASSET_GROUP, known->name, is_classical ? STRENGTH_CLASSICAL : STRENGTH_QUANTUM_SAFE,
                           known->level};
    }
    return (Asset){ASSET_GROUP, g_intern_string(name),
                   names_list_has(OTHER_CLASSICAL_GROUPS, name) ? STRENGTH_CLASSICAL : STRENGTH_UNKNOWN};
}

/* SSL_CTX_set1_groups_list(3): ? and * mark a group, - removes one, and / separates like a colon. */
static void list_groups(const Catalog *catalog, const char *list, GArray *groups)
{
    g_auto(GStrv) words = g_strsplit_set(list, ":/", MOST_GROUPS);
    for (char **word = words; *word; word++) {
        gsize marks = strspn(g_strstrip(*word), "?*-");
        const char *name = *word + marks;
        if (g_ascii_strcasecmp(name, "DEFAULT") == 0) {
            list_groups(catalog, DEFAULT_GROUPS, groups);
            continue;
        }
        Asset group = identify_group(catalog, g_ascii_strcasecmp(name, "prime256v1") == 0 ? "P-256" : name);
        for (guint i = groups->len; i-- > 0;)
            if (g_ascii_strcasecmp(g_array_index(groups, Asset, i).name, group.name) == 0)
                g_array_remove_index(groups, i);
        if (*name && !memchr(*word, '-', marks))
            g_array_append_val(groups, group);
    }
}

/* As OpenSSL's list would name them. */
static const char *join_groups(const Catalog *catalog, const GArray *groups, Strength strength)
{
    g_autoptr(GString) list = g_string_new(NULL);
    for (guint i = 0; i < groups->len; i++) {
        const Asset *group = &g_array_index(groups, Asset, i);
        if (group->strength == strength)
            g_string_append_printf(list, "%s%s", list->len ? ":" : "",
                                   strength == STRENGTH_CLASSICAL
                                       ? group->name
                                       : catalog_find(catalog, ALGORITHM_KEM, group->name)->tls_name);
    }
    return g_intern_string(list->str);
}

/* Gives whether every group is quantum-safe. */
static gboolean judge_groups(Audit *audit, const Handshake *handshake)
{
    const Choice *choice = &handshake->groups;
    g_autoptr(GArray) groups = g_array_new(FALSE, FALSE, sizeof(Asset));
    list_groups(audit->catalog, choice->text, groups);
    const char *first[STRENGTH_UNKNOWN + 1] = {0};
    for (guint i = groups->len; i-- > 0;) {
        const Asset *group = &g_array_index(groups, Asset, i);
        first[group->strength] = group->name;
        if (group->strength != STRENGTH_UNKNOWN)
            audit_hold(audit, choice->place, *group);
    }
    const char *classical = first[STRENGTH_CLASSICAL], *safe = first[STRENGTH_QUANTUM_SAFE];
    if (first[STRENGTH_UNKNOWN])
        report(audit, handshake, choice, "unknown-key-exchange",
               intern_printf("\"%s\" is no known group, and OpenSSL ignores or refuses a list that has one.",
                             first[STRENGTH_UNKNOWN]));
    else if (groups->len == 0)
        report(audit, handshake, choice, "unknown-key-exchange", "The list of groups is empty or cannot be resolved.");
    /* Without TLS 1.3 the classical groups are all that work. */
    if (classical && safe && (!handshake->versions || (handshake->versions & VERSION_1_3)))
        report_value(audit, handshake, choice, "classical-fallback",
                     choice->unsaid ? "OpenSSL's default groups apply: X25519MLKEM768 from 3.5 on, and classical ones."
                                    : intern_printf("%s is allowed beside %s.", classical, safe),
                     join_groups(audit->catalog, groups, STRENGTH_QUANTUM_SAFE));
    else if (classical && !safe)
        report_value(audit, handshake, choice, "classical-key-exchange",
                     intern_printf(choice->unsaid
                                       ? "With no setting the group is %s, whatever OpenSSL's configuration says."
                                       : "The groups start with %s, and none is post-quantum.",
                                   classical),
                     intern_printf("X25519MLKEM768:%s", join_groups(audit->catalog, groups, STRENGTH_CLASSICAL)));
    return safe && !classical && !first[STRENGTH_UNKNOWN];
}

/* OpenSSL itself says what a list means. */
static gboolean allows_rsa_transport(Audit *audit, const char *list)
{
    gpointer known = NULL;
    if (g_hash_table_lookup_extended(audit->cipher_lists, list, NULL, &known))
        return known != NULL;
    SSL_CTX *context = SSL_CTX_new_ex(audit->library->context, NULL, TLS_method());
    /* A list that this OpenSSL cannot read, such as Fedora's PROFILE=SYSTEM, is taken for the default. */
    if (context && !SSL_CTX_set_cipher_list(context, list))
        SSL_CTX_set_cipher_list(context, "DEFAULT");
    const STACK_OF(SSL_CIPHER) *ciphers = context ? SSL_CTX_get_ciphers(context) : NULL;
    gboolean allows = FALSE;
    for (int i = 0; i < sk_SSL_CIPHER_num(ciphers); i++)
        allows |= SSL_CIPHER_get_kx_nid(sk_SSL_CIPHER_value(ciphers, i)) == NID_kx_rsa;
    SSL_CTX_free(context);
    ERR_clear_error();
    g_hash_table_insert(audit->cipher_lists, (gpointer)list, GINT_TO_POINTER(allows));
    return allows;
}

static void judge_versions(Audit *audit, const Handshake *handshake)
{
    TlsVersions versions = handshake->versions;
    for (guint i = 0; i < G_N_ELEMENTS(version_names); i++)
        if (versions & (1U << i))
            audit_hold(audit, handshake->most.place, (Asset){ASSET_TLS, version_names[i]});
    if (!(versions & VERSION_1_3))
        report(audit, handshake, &handshake->most, "no-pq-key-exchange",
               handshake->most.unsaid
                   ? "With no setting, TLS 1.2 is the highest version."
                   : intern_printf("TLS %s is the highest version.", version_names[g_bit_nth_msf(versions, -1)]));
    else if (versions & VERSION_BEFORE_1_3)
        report(audit, handshake, &handshake->least, "tls12-fallback",
               intern_printf("Nothing here rules out TLS %s.", version_names[g_bit_nth_lsf(versions, -1)]));
    const Choice *ciphers = &handshake->ciphers;
    if ((versions & VERSION_BEFORE_1_3) && ciphers->text && !handshake->no_rsa_key &&
        allows_rsa_transport(audit, ciphers->text))
        report_value(audit, handshake, ciphers, "rsa-key-transport",
                     ciphers->unsaid ? "The default list of ciphers applies." : NULL,
                     intern_printf("%s:!kRSA", *ciphers->text ? ciphers->text : "DEFAULT"));
}

static void judge(Audit *audit, const Handshake *handshake)
{
    TlsVersions versions = handshake->versions;
    if (versions)
        judge_versions(audit, handshake);
    gboolean is_safe = handshake->groups.text && judge_groups(audit, handshake) && versions == VERSION_1_3;
    if (!versions)
        report(audit, handshake, &handshake->most, "unknown-key-exchange",
               handshake->on_openssl ? "The TLS versions cannot be resolved."
                                     : "The operating system picks the TLS version and the groups.");
    else if ((versions & VERSION_1_3) && !handshake->groups.text)
        report(audit, handshake, &handshake->groups, "unknown-key-exchange",
               handshake->on_openssl ? "OpenSSL's version and configuration pick the groups."
                                     : "The operating system picks the groups.");
    if (!is_safe && handshake->password.file)
        audit_report(audit, handshake->password, "password-in-classical-tunnel", NULL);
    if (!is_safe && handshake->resumption.file)
        audit_report(audit, handshake->resumption, "classical-resumption", NULL);
}

static const char *folder_of(const Handshake *handshake)
{
    g_autofree char *folder = g_path_get_dirname(handshake->most.place.file);
    return audit_real_path(folder);
}

/* The OpenSSL configuration in the nearest folder above the file, else the only one. Two in a folder settle nothing. */
static const Handshake *find_defaults(const Audit *audit, GHashTable *by_folder, const Handshake *handshake)
{
    if (!handshake->on_openssl || audit->openssl_defaults->len == 0)
        return NULL;
    if (audit->openssl_defaults->len == 1)
        return &g_array_index(audit->openssl_defaults, Handshake, 0);
    g_autofree char *folder = g_strdup(folder_of(handshake));
    gpointer found = NULL;
    while (!g_hash_table_lookup_extended(by_folder, folder, NULL, &found) && strchr(folder, '/'))
        *strrchr(folder, '/') = '\0';
    return found;
}

/* Where neither file sets it, the place to do so is the program's own, if it has a setting that mends the risk `id`. */
static void inherit(const Audit *audit, Choice *own, const Choice *inherited, const char *id)
{
    if (own->text)
        return;
    Site place = own->place;
    *own = *inherited;
    own->place.part = place.part;
    if (inherited->unsaid && audit_change(audit, place.format, id))
        own->place = place;
}

static void fill_in(const Audit *audit, Handshake *handshake, const Handshake *defaults)
{
    TlsVersions left = handshake->versions & (defaults->versions | handshake->insisted);
    if (handshake->versions & ~left & VERSION_1_3)
        handshake->most = defaults->most;
    handshake->versions = left;
    inherit(audit, &handshake->groups, &defaults->groups, "classical-fallback");
    inherit(audit, &handshake->ciphers, &defaults->ciphers, "rsa-key-transport");
}

void handshakes_judge(Audit *audit)
{
    g_autoptr(GHashTable) by_folder = g_hash_table_new(g_str_hash, g_str_equal), used = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < audit->openssl_defaults->len; i++) {
        Handshake *defaults = &g_array_index(audit->openssl_defaults, Handshake, i);
        gpointer folder = (gpointer)folder_of(defaults);
        g_hash_table_insert(by_folder, folder, g_hash_table_contains(by_folder, folder) ? NULL : defaults);
        if (!defaults->groups.unsaid)
            json_array_append_new(
                audit->assumptions,
                json_text(intern_printf("The programs read %s, and run on OpenSSL 3.5 or later. An older one ignores a "
                                        "list with a post-quantum group, and uses classical ones.",
                                        defaults->groups.place.file)));
    }
    for (guint i = 0; i < audit->handshakes->len; i++) {
        Handshake handshake = g_array_index(audit->handshakes, Handshake, i);
        const Handshake *defaults = find_defaults(audit, by_folder, &handshake);
        if (defaults) {
            fill_in(audit, &handshake, defaults);
            g_hash_table_add(used, (gpointer)defaults);
        }
        if (handshake.on_openssl && !handshake.ciphers.text)
            handshake.ciphers.text = g_intern_static_string("DEFAULT");
        judge(audit, &handshake);
    }
    for (guint i = 0; i < audit->openssl_defaults->len; i++)
        if (!g_hash_table_contains(used, &g_array_index(audit->openssl_defaults, Handshake, i)))
            judge(audit, &g_array_index(audit->openssl_defaults, Handshake, i));
}
