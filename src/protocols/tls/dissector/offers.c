#include "protocols/tls/dissector/offers.h"

#include <openssl/ssl.h>

#include "base/table.h"

typedef enum { LIST_VERSIONS, LIST_CIPHERS, LIST_SIGNATURES, LIST_GROUPS, LIST_KEY_SHARES, LIST_COUNT } List;

struct OfferNames {
    GHashTable *ciphers, *signatures, *groups; /* by code point */
    SSL *tls;                                  /* OpenSSL names cipher suites only for a connection */
    GString *lists[LIST_COUNT];

    /* Clients of one kind send the same offer, so the last one is kept. */
    TlsOffer last_offer;
    TlsGroups last_groups, last_shares;
    Offered last;
};

static void add_name(GHashTable *table, guint code_point, const char *name)
{
    g_hash_table_insert(table, GUINT_TO_POINTER(code_point), (gpointer)name);
}

static GHashTable *load_names(const char *path, const Catalog *catalog, AlgorithmKind kind)
{
    GHashTable *names = g_hash_table_new(NULL, NULL);
    g_autoptr(Table) table = table_load(path);
    for (guint i = catalog->algorithms->len; i-- > 0;) {
        const Algorithm *known = catalog->algorithms->pdata[i];
        if (known->kind == kind && known->code_point)
            add_name(names, known->code_point, known->name);
    }
    for (guint row = 0; row < table->rows; row++)
        add_name(names, (guint)table_number(table, row, "code_point"), table_text(table, row, "name"));
    return names;
}

OfferNames *offer_names_new(const Catalog *catalog)
{
    OfferNames *names = g_new0(OfferNames, 1);
    names->ciphers = g_hash_table_new(NULL, NULL);
    names->signatures = load_names("data/signatures.csv", catalog, ALGORITHM_SIGNATURE);
    names->groups = load_names("data/groups.csv", catalog, ALGORITHM_KEM);
    for (List list = 0; list < LIST_COUNT; list++)
        names->lists[list] = g_string_new(NULL);
    return names;
}

void offer_names_free(OfferNames *names)
{
    g_hash_table_unref(names->ciphers);
    g_hash_table_unref(names->signatures);
    g_hash_table_unref(names->groups);
    SSL_free(names->tls);
    for (List list = 0; list < LIST_COUNT; list++)
        g_string_free(names->lists[list], TRUE);
    g_free(names);
}

const char *offer_names_group(OfferNames *names, guint16 group)
{
    const char *name = g_hash_table_lookup(names->groups, GUINT_TO_POINTER(group));
    return name ? name : intern_printf("0x%04x", group);
}

static void learn_cipher(OfferNames *names, guint16 code_point)
{
    if (!names->tls) {
        SSL_CTX *context = SSL_CTX_new(TLS_method());
        names->tls = context ? SSL_new(context) : NULL;
        SSL_CTX_free(context);
    }
    const guint8 bytes[] = {(guint8)(code_point >> 8), (guint8)code_point};
    const SSL_CIPHER *cipher = names->tls ? SSL_CIPHER_find(names->tls, bytes) : NULL;
    add_name(names->ciphers, code_point, cipher ? SSL_CIPHER_standard_name(cipher) : NULL);
}

static const char *list_names(GString *list, GHashTable *table, const guint16 *codes, guint count)
{
    g_string_truncate(list, 0);
    for (guint i = 0; i < count; i++) {
        const char *name = g_hash_table_lookup(table, GUINT_TO_POINTER(codes[i]));
        if (i > 0)
            g_string_append_c(list, ' ');
        if (name)
            g_string_append(list, name);
        else
            g_string_append_printf(list, "0x%04x", codes[i]);
    }
    return list->str;
}

static const char *list_versions(GString *list, const TlsOffer *offer)
{
    g_string_truncate(list, 0);
    for (guint16 version = TLS_1_3; version >= SSL_3_0; version--)
        if (tls_offers_version(offer, version))
            list_append(list, " ", tls_version_name(version));
    return list->str;
}

/* The first that is known, and known not to be classical. */
static const char *find_post_quantum(GHashTable *table, const guint16 *codes, guint count,
                                     gboolean (*is_classical)(guint16))
{
    const char *name = NULL;
    for (guint i = 0; !name && i < count; i++)
        name = is_classical(codes[i]) ? NULL : g_hash_table_lookup(table, GUINT_TO_POINTER(codes[i]));
    return name;
}

static Offered describe(OfferNames *names, const TlsOffer *offer, const TlsGroups *groups, const TlsGroups *shares)
{
    GString **lists = names->lists;
    for (guint i = 0; i < offer->cipher_count; i++)
        if (!g_hash_table_contains(names->ciphers, GUINT_TO_POINTER(offer->ciphers[i])))
            learn_cipher(names, offer->ciphers[i]);
    Offered offered = {
        list_versions(lists[LIST_VERSIONS], offer),
        list_names(lists[LIST_CIPHERS], names->ciphers, offer->ciphers, offer->cipher_count),
        list_names(lists[LIST_SIGNATURES], names->signatures, offer->signatures, offer->signature_count),
        list_names(lists[LIST_GROUPS], names->groups, groups->codes, groups->count),
        list_names(lists[LIST_KEY_SHARES], names->groups, shares->codes, shares->count),
    };
    /* Only TLS 1.3 can use them, though some clients list them without it. */
    if (!tls_offers_version(offer, TLS_1_3))
        return offered;
    offered.pq_group = find_post_quantum(names->groups, shares->codes, shares->count, tls_group_is_classical);
    if (!offered.pq_group)
        offered.pq_group = find_post_quantum(names->groups, groups->codes, groups->count, tls_group_is_classical);
    offered.pq_signature =
        find_post_quantum(names->signatures, offer->signatures, offer->signature_count, tls_signature_is_classical);
    return offered;
}

static gboolean is_same_groups(const TlsGroups *a, const TlsGroups *b)
{
    return a->count == b->count && memcmp(a->codes, b->codes, sizeof a->codes) == 0;
}

static gboolean is_same_offer(const TlsOffer *a, const TlsOffer *b)
{
    return a->versions == b->versions && a->cipher_count == b->cipher_count &&
           a->signature_count == b->signature_count && memcmp(a->ciphers, b->ciphers, sizeof a->ciphers) == 0 &&
           memcmp(a->signatures, b->signatures, sizeof a->signatures) == 0;
}

Offered offer_names_describe(OfferNames *names, const TlsView *tls)
{
    if (tls->client_hello_bytes == 0)
        return (Offered){0};
    if (!names->last.versions || !is_same_offer(&names->last_offer, &tls->offer) ||
        !is_same_groups(&names->last_groups, &tls->supported_groups) ||
        !is_same_groups(&names->last_shares, &tls->key_shares)) {
        names->last_offer = tls->offer;
        names->last_groups = tls->supported_groups;
        names->last_shares = tls->key_shares;
        names->last = describe(names, &tls->offer, &tls->supported_groups, &tls->key_shares);
    }
    return names->last;
}
