/* Versions, groups and signature schemes. A list is offered, what the server picks is taken out, and the rest is
 * offered again: so one refusal answers for all that are left. */
#include "commands/probe/trial.h"

#include "crypto/keys.h"

/* OpenSSL bounds the length of a list of signature schemes that it is given. */
enum { SCHEMES_AN_OFFER = 40 };

static gboolean try_versions(Probe *probe, guint16 selected, GError **error)
{
    for (int version = TLS1_3_VERSION; version >= TLS1_VERSION; version--) {
        Answer answer = ANSWER_SELECTED;
        if (version != selected) {
            g_autoptr(SSL_CTX) tls_context = probe_new_offer(probe, probe->groups, error);
            if (!tls_context)
                return FALSE;
            /* Lower ones stay allowed, since a server may answer with its best in place of an alert. */
            SSL_CTX_set_max_proto_version(tls_context, version);
            g_autoptr(Conversation) trial = probe_partial_handshake(probe, tls_context, error);
            if (!trial)
                return FALSE;
            guint16 used = trial->trace.tls.version;
            answer = used == version ? ANSWER_ACCEPTED : used ? ANSWER_REFUSED : probe_answer_for_failure(trial);
        }
        probe_answer(probe, "tls", tls_version_name((guint16)version), NULL, answer);
    }
    return TRUE;
}

static gboolean try_key_transport(Probe *probe, GError **error)
{
    g_autoptr(SSL_CTX) tls_context = probe_new_offer(probe, probe->groups, error);
    if (!tls_context)
        return FALSE;
    Answer answer = ANSWER_NOT_TESTED;
    if (SSL_CTX_set_max_proto_version(tls_context, TLS1_2_VERSION) &&
        SSL_CTX_set_cipher_list(tls_context, "kRSA:!eNULL")) {
        g_autoptr(Conversation) trial = probe_partial_handshake(probe, tls_context, error);
        if (!trial)
            return FALSE;
        answer = trial->trace.tls.version ? ANSWER_ACCEPTED : probe_answer_for_failure(trial);
    }
    probe_answer(probe, "cipher", "RSA key transport", "classical", answer);
    return TRUE;
}

/* RFC 8422 section 5.1: before TLS 1.3 the list of groups must also hold the curve of the server's certificate. */
static const Algorithm *find_needed_curve(const Probe *probe, const Conversation *first)
{
    X509 *leaf = SSL_get0_peer_certificate(first->supplicant.peer.tunnel);
    EVP_PKEY *key = leaf && first->trace.tls.version < TLS_1_3 ? X509_get0_pubkey(leaf) : NULL;
    const Algorithm *sig = key ? keys_identify(probe->context->catalog, key) : NULL;
    return sig && sig->key_parameter ? catalog_find(probe->context->catalog, ALGORITHM_KEM, sig->key_parameter) : NULL;
}

/* Before TLS 1.3 a server may prefer a cipher suite that needs no group, or no signature. */
static SSL_CTX *new_offer_with_ciphers(const Probe *probe, const GPtrArray *groups, const char *ciphers, GError **error)
{
    g_autoptr(SSL_CTX) tls_context = probe_new_offer(probe, groups, error);
    return tls_context &&
                   (SSL_CTX_set_cipher_list(tls_context, ciphers) || error_openssl(error, "cannot offer %s", ciphers))
               ? g_steal_pointer(&tls_context)
               : NULL;
}

/* Leaves in `left` the groups that the server did not pick, and in `rest` the answer for them. */
static gboolean eliminate_groups(Probe *probe, GPtrArray *left, const Algorithm *curve, Answer *rest, GError **error)
{
    while (left->len > 0) {
        g_autoptr(GPtrArray) offer = g_ptr_array_copy(left, NULL, NULL);
        if (curve && !g_ptr_array_find(offer, curve, NULL))
            g_ptr_array_add(offer, (gpointer)curve);
        g_autoptr(SSL_CTX) tls_context = new_offer_with_ciphers(probe, offer, "ECDHE:!eNULL", error);
        g_autoptr(Conversation) trial = tls_context ? probe_partial_handshake(probe, tls_context, error) : NULL;
        if (!trial)
            return FALSE;
        const Algorithm *group = catalog_find_code(probe->context->catalog, ALGORITHM_KEM, trial->trace.tls.group);
        if (!group || !g_ptr_array_remove(left, (gpointer)group)) {
            *rest = probe_answer_for_failure(trial);
            break;
        }
        probe_answer(probe, "kem", group->name, group->family, ANSWER_ACCEPTED);
    }
    return TRUE;
}

static gboolean try_groups(Probe *probe, const GPtrArray *named, const Conversation *first, GError **error)
{
    const Algorithm *selected = catalog_find_code(probe->context->catalog, ALGORITHM_KEM, first->trace.tls.group);
    g_autoptr(GPtrArray) left = g_ptr_array_copy((GPtrArray *)named, NULL, NULL);
    g_ptr_array_remove(left, (gpointer)selected);
    if (selected)
        probe_answer(probe, "kem", selected->name, selected->family, ANSWER_SELECTED);
    else if (first->trace.tls.group)
        probe_answer(probe, "kem", conversation_group_name(first, probe->context->catalog), "classical",
                     ANSWER_SELECTED);
    Answer rest = ANSWER_NOT_TESTED;
    if (!eliminate_groups(probe, left, find_needed_curve(probe, first), &rest, error))
        return FALSE;
    /* It was offered TLS 1.3, and chose a version that has none but classical groups. */
    gboolean is_old = first->trace.tls.version < TLS_1_3;
    const GPtrArray *known = probe->context->catalog->algorithms;
    for (guint i = 0; i < known->len; i++) {
        const Algorithm *group = known->pdata[i];
        if (g_ptr_array_find(left, group, NULL))
            probe_answer(probe, "kem", group->name, group->family,
                         is_old && !g_str_equal(group->family, "classical") ? ANSWER_REFUSED : rest);
        else if (group->kind == ALGORITHM_KEM && group != selected &&
                 !g_ptr_array_find((GPtrArray *)named, group, NULL))
            probe_answer(probe, "kem", group->name, group->family, ANSWER_NOT_TESTED);
    }
    return TRUE;
}

typedef struct {
    const char *name;
    const char *family;
} Scheme;

static gint find_scheme(const GArray *schemes, const char *name)
{
    for (guint i = 0; name && i < schemes->len; i++)
        if (g_ascii_strcasecmp(g_array_index(schemes, Scheme, i).name, name) == 0)
            return (gint)i;
    return -1;
}

/* Returns the signature schemes to offer. Those that this OpenSSL lacks are recorded as not tested. */
static GArray *list_schemes(Probe *probe, SSL_CTX *tls_context)
{
    static const char *const more[] = {"rsa_pss_rsae_sha384", "rsa_pss_rsae_sha512", "rsa_pss_pss_sha256",
                                       "rsa_pss_pss_sha384",  "rsa_pss_pss_sha512",  "rsa_pkcs1_sha256",
                                       "rsa_pkcs1_sha384",    "rsa_pkcs1_sha512",    "ed448"};
    const GPtrArray *known = probe->context->catalog->algorithms;
    GArray *schemes = g_array_new(FALSE, FALSE, sizeof(Scheme));
    for (guint i = 0; i < G_N_ELEMENTS(more) + known->len; i++) {
        const Algorithm *algorithm = i < G_N_ELEMENTS(more) ? NULL : known->pdata[i - G_N_ELEMENTS(more)];
        Scheme scheme = algorithm ? (Scheme){algorithm->tls_name, algorithm->family} : (Scheme){more[i], "classical"};
        if ((algorithm && algorithm->kind != ALGORITHM_SIGNATURE) || find_scheme(schemes, scheme.name) >= 0)
            continue;
        if (SSL_CTX_set1_sigalgs_list(tls_context, scheme.name))
            g_array_append_val(schemes, scheme);
        else
            probe_answer(probe, "sig", scheme.name, scheme.family, ANSWER_NOT_TESTED);
    }
    ERR_clear_error();
    return schemes;
}

/* Records `answer` for the scheme that the server signed with, and removes it from `left`. */
static gboolean take_scheme(Probe *probe, GArray *left, const Conversation *trial, Answer answer)
{
    const char *name = NULL;
    gint place = !trial->failure.id && SSL_get0_peer_signature_name(trial->supplicant.peer.tunnel, &name)
                     ? find_scheme(left, name)
                     : -1;
    if (place < 0)
        return FALSE;
    probe_answer(probe, "sig", g_array_index(left, Scheme, place).name, g_array_index(left, Scheme, place).family,
                 answer);
    g_array_remove_index(left, (guint)place);
    return TRUE;
}

static gboolean try_schemes(Probe *probe, const Conversation *first, GError **error)
{
    g_autoptr(SSL_CTX) tls_context = new_offer_with_ciphers(probe, probe->groups, "ECDHE:DHE:!eNULL", error);
    if (!tls_context)
        return FALSE;
    g_autoptr(GArray) left = list_schemes(probe, tls_context);
    take_scheme(probe, left, first, ANSWER_SELECTED);
    while (left->len > 0) {
        guint count = MIN(left->len, SCHEMES_AN_OFFER);
        g_autoptr(GString) list = g_string_new(NULL);
        for (guint i = 0; i < count; i++)
            g_string_append_printf(list, "%s%s", i ? ":" : "", g_array_index(left, Scheme, i).name);
        if (!SSL_CTX_set1_sigalgs_list(tls_context, list->str))
            return error_openssl(error, "cannot offer these signature schemes");
        g_autoptr(Conversation) trial = probe_partial_handshake(probe, tls_context, error);
        if (!trial)
            return FALSE;
        if (take_scheme(probe, left, trial, ANSWER_ACCEPTED))
            continue;
        for (guint i = 0; i < count; i++)
            probe_answer(probe, "sig", g_array_index(left, Scheme, i).name, g_array_index(left, Scheme, i).family,
                         probe_answer_for_failure(trial));
        g_array_remove_range(left, 0, count);
    }
    return TRUE;
}

gboolean probe_offers(Probe *probe, const GPtrArray *named, const Conversation *first, GError **error)
{
    return try_versions(probe, first->trace.tls.version, error) && try_groups(probe, named, first, error) &&
           try_schemes(probe, first, error) && try_key_transport(probe, error);
}
