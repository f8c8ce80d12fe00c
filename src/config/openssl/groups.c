#include "config/openssl/groups.h"

#include "base/names.h"

#define CLASSICAL_DEFAULTS "X25519:secp256r1:X448:secp384r1:secp521r1:ffdhe2048:ffdhe3072"

/* The curves of RFC 8422 section 5.1.1 that TLS 1.3 dropped. */
#define OLD_CURVES                                                                                                     \
    "sect163k1 K-163 sect163r1 sect163r2 B-163 sect193r1 sect193r2 sect233k1 K-233 sect233r1 B-233 sect239k1 "         \
    "sect283k1 K-283 sect283r1 B-283 sect409k1 K-409 sect409r1 B-409 sect571k1 K-571 sect571r1 B-571 secp160k1 "       \
    "secp160r1 secp160r2 secp192k1 secp192r1 prime192v1 P-192 secp224k1 secp224r1 P-224 secp256k1 brainpoolP256r1 "    \
    "brainpoolP384r1 brainpoolP512r1"

typedef struct {
    const char *name; /* pqtoll's, or NULL where each spelling is a group of its own */
    const char *spellings;
    gboolean is_curve;
    gboolean in_tls13;
    Generation since;
} Classical;

static const Classical classicals[] = {
    {"P-256", "P-256 secp256r1 prime256v1", TRUE, TRUE},
    {"P-384", "P-384 secp384r1", TRUE, TRUE},
    {"P-521", "P-521 secp521r1", TRUE, TRUE},
    {"X25519", "X25519 x25519", TRUE, TRUE},
    {"X448", "X448 x448", TRUE, TRUE},
    {NULL, "ffdhe2048 ffdhe3072 ffdhe4096 ffdhe6144 ffdhe8192", FALSE, TRUE},
    {NULL, "brainpoolP256r1tls13 brainpoolP384r1tls13 brainpoolP512r1tls13", FALSE, TRUE, OPENSSL_BEFORE_3_5},
    {NULL, OLD_CURVES, TRUE, FALSE},
};

static gboolean is_spelt(const char *spellings, const char *name, Generation generation)
{
    return names_list_has(spellings, name) && (generation == OPENSSL_FROM_3_5 || strstr(spellings, name));
}

static const Classical *find_classical(const char *name, Generation generation)
{
    for (gsize i = 0; i < G_N_ELEMENTS(classicals); i++)
        if (generation >= classicals[i].since && is_spelt(classicals[i].spellings, name, generation))
            return &classicals[i];
    return NULL;
}

static const Algorithm *find_post_quantum(const Catalog *catalog, const char *name, Generation generation)
{
    for (guint i = 0; i < catalog->algorithms->len; i++) {
        const Algorithm *known = catalog->algorithms->pdata[i];
        if (known->kind == ALGORITHM_KEM && !g_str_equal(known->family, "classical") && known->level > 0 &&
            is_spelt(known->tls_name, name, generation))
            return known;
    }
    return NULL;
}

static gboolean is_built_in(const Algorithm *known)
{
    return !known->tls_provider || !known->tls_provider->path;
}

/* oqsprovider has every form of ML-KEM by default; what else it has depends on its build. */
static gboolean is_loaded(const Algorithm *known, OpensslSetup setup)
{
    if ((setup.providers & PROVIDER_OQS) && strcasestr(known->tls_name, "mlkem"))
        return TRUE;
    return is_built_in(known) ? setup.generation == OPENSSL_FROM_3_5
                              : known->tls_provider->own && (setup.providers & PROVIDER_PQTOLL);
}

static gboolean may_be_providers(const char *name, const Algorithm *known, OpensslSetup setup)
{
    if (setup.providers_known)
        return (setup.providers & (PROVIDER_OQS | PROVIDER_OTHER)) != 0;
    return known ? !is_built_in(known) : g_regex_match_simple("frodo|bike|kyber|hqc|_mlkem", name, G_REGEX_RAW, 0);
}

/* Returns whether it was there. */
static gboolean remove_group(GroupList *list, const char *name)
{
    for (guint i = 0; i < list->count; i++) {
        if (g_ascii_strcasecmp(list->groups[i].name, name) != 0)
            continue;
        memmove(&list->groups[i], &list->groups[i + 1], (--list->count - i) * sizeof(Asset));
        return TRUE;
    }
    return FALSE;
}

static void read_words(const Catalog *catalog, OpensslSetup setup, const char *text, GroupList *list);

static void read_word(const Catalog *catalog, OpensslSetup setup, const char *word, GroupList *list)
{
    static const char *const known_marks[OPENSSL_GENERATIONS] = {"", "?", "?*-"};
    gsize marks = strspn(word, known_marks[setup.generation]);
    const char *name = word + marks;
    if (setup.generation == OPENSSL_FROM_3_5 && g_ascii_strcasecmp(name, "DEFAULT") == 0) {
        read_words(catalog, setup, groups_default(setup.generation), list);
        return;
    }
    const Classical *classical = find_classical(name, setup.generation);
    const Algorithm *known = find_post_quantum(catalog, name, setup.generation);
    if (!classical && !(known && is_loaded(known, setup))) {
        if (*name && may_be_providers(name, known, setup))
            list->of_provider = g_intern_string(name);
        else if (!memchr(word, '?', marks))
            list->refused = known && !is_built_in(known) ? intern_printf("no loaded provider has %s", name)
                                                         : intern_printf("it has no group \"%s\"", name);
        return;
    }
    Asset group = {ASSET_GROUP, g_intern_string(classical && classical->name ? classical->name : name)};
    if (!classical)
        group = (Asset){ASSET_GROUP, known->name, STRENGTH_QUANTUM_SAFE, known->level};
    gboolean removes = memchr(word, '-', marks) != NULL;
    if (remove_group(list, group.name) && setup.generation == OPENSSL_BEFORE_3_3)
        list->refused = intern_printf("%s is in it twice", group.name);
    if (!removes && list->count < MOST_GROUPS)
        list->groups[list->count++] = group;
}

static void read_words(const Catalog *catalog, OpensslSetup setup, const char *text, GroupList *list)
{
    g_auto(GStrv) words = g_strsplit_set(text, setup.generation == OPENSSL_FROM_3_5 ? ":/" : ":", 4 * MOST_GROUPS);
    for (char **word = words; *word && !list->refused; word++)
        read_word(catalog, setup, g_strstrip(*word), list);
}

void groups_read(const Catalog *catalog, OpensslSetup setup, const char *text, GroupList *list)
{
    list->count = 0;
    list->refused = list->of_provider = NULL;
    read_words(catalog, setup, text, list);
    if (!list->refused && !list->of_provider && list->count == 0 && setup.generation != OPENSSL_FROM_3_5)
        list->refused = "it has none of the groups";
    list->has_curve = list->has_tls13 = list->of_provider != NULL;
    for (guint i = 0; i < list->count; i++) {
        const Classical *classical = find_classical(list->groups[i].name, OPENSSL_FROM_3_5);
        list->has_curve |= classical && classical->is_curve;
        list->has_tls13 |= !classical || classical->in_tls13;
    }
}

const char *groups_default(Generation generation)
{
    return generation == OPENSSL_FROM_3_5 ? "X25519MLKEM768:" CLASSICAL_DEFAULTS : CLASSICAL_DEFAULTS;
}

const char *groups_first(const GroupList *list, Strength strength)
{
    for (guint i = 0; i < list->count; i++)
        if (list->groups[i].strength == strength)
            return list->groups[i].name;
    return NULL;
}

const char *groups_join(const Catalog *catalog, const GroupList *list, Strength strength)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < list->count; i++) {
        const Asset *group = &list->groups[i];
        if (group->strength == strength)
            list_append(text, ":",
                        strength == STRENGTH_CLASSICAL ? group->name
                                                       : catalog_find(catalog, ALGORITHM_KEM, group->name)->tls_name);
    }
    return g_intern_string(text->str);
}
