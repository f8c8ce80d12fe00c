/* Versions, groups and signature schemes. A list is offered, what the server picks is taken out, and the rest is
 * offered again: so one refusal answers for all that are left. */
#include "commands/probe/trial.h"

#include "crypto/keys.h"

/* OpenSSL bounds the length of a list of signature schemes that it is given. */
enum { SCHEMES_PER_OFFER = 40 };

/* Classical ones that the catalog lacks, and that a server may have alone. OpenSSL passes over any that it lacks too.
 */
#define FURTHER_GROUPS                                                                                                 \
    ":?x448:?ffdhe2048:?ffdhe3072:?ffdhe4096:?ffdhe6144:?ffdhe8192:?brainpoolP256r1:?brainpoolP384r1:?"                \
    "brainpoolP512r1:?brainpoolP256r1tls13:?brainpoolP384r1tls13:?brainpoolP512r1tls13"

/* What a ClientHello offers. A field that is not set offers all that the first handshake did. */
typedef struct {
    const GPtrArray *groups; /* of Algorithm */
    int highest_version;
    const char *ciphers; /* these two in OpenSSL's notation */
    const char *schemes;
} Hello;

/* The key shares are those of OpenSSL 3.5's default. */
static gboolean limit_offer(const Probe *probe, SSL_CTX *tls_context, Hello hello, GError **error)
{
    const GPtrArray *groups = hello.groups ? hello.groups : probe->groups;
    g_autoptr(GString) list = g_string_new(NULL);
    for (guint i = 0; i < groups->len; i++) {
        const Algorithm *group = groups->pdata[i];
        gboolean has_share = i == 0 || g_str_equal(group->name, "X25519");
        g_string_append_printf(list, "%s%s%s", i ? ":" : "", has_share ? "*" : "", group->tls_name);
    }
    if (!hello.groups)
        g_string_append(list, FURTHER_GROUPS);
    SSL_CTX_set_max_proto_version(tls_context, hello.highest_version ? hello.highest_version : probe->highest_version);
    if (!SSL_CTX_set1_groups_list(tls_context, list->str))
        return error_openssl(error, "cannot offer these key exchanges");
    if (hello.ciphers && !SSL_CTX_set_cipher_list(tls_context, hello.ciphers))
        return error_openssl(error, "cannot offer %s", hello.ciphers);
    return !hello.schemes || SSL_CTX_set1_sigalgs_list(tls_context, hello.schemes) ||
           error_openssl(error, "cannot offer these signature schemes");
}

gboolean probe_limit_offer(const Probe *probe, SSL_CTX *tls_context, GError **error)
{
    return limit_offer(probe, tls_context, (Hello){0}, error);
}

/* It goes on with a server that lacks secure renegotiation, so it must send no credentials. */
static SSL_CTX *new_context(const Probe *probe, Hello hello, GError **error)
{
    g_autoptr(SSL_CTX) tls_context = target_new_context(probe->target, probe->method, FALSE, error);
    if (!tls_context)
        return NULL;
    SSL_CTX_set_security_level(tls_context, 0);
    SSL_CTX_set_options(tls_context, SSL_OP_LEGACY_SERVER_CONNECT);
    SSL_CTX_set_min_proto_version(tls_context, TLS1_VERSION);
    return limit_offer(probe, tls_context, hello, error) ? g_steal_pointer(&tls_context) : NULL;
}

/* Runs a conversation as far as the server's certificate. */
static Conversation *say_hello(Probe *probe, Hello hello, GError **error)
{
    g_autoptr(SSL_CTX) tls_context = new_context(probe, hello, error);
    SupplicantSettings attempt = target_supplicant(probe->target, probe->method, tls_context);
    attempt.stop_at = STOP_AT_CERTIFICATE;
    attempt.account.password = "";
    return tls_context ? probe_converse(probe, &attempt, error) : NULL;
}

/* Returns the answer for an offer that failed: refused if the server said so, else not tested. */
static Answer answer_for_failure(const Conversation *conversation)
{
    const EapTrace *trace = &conversation->trace;
    if (trace->tls.alert)
        return trace->tls.alert_direction == DIRECTION_DOWN ? ANSWER_REFUSED : ANSWER_NOT_TESTED;
    /* A reject after the server's hello has another cause, such as a flight that is too large. */
    return g_strcmp0(conversation->failure.id, FAILURE_HELLO_REFUSED) == 0 ? ANSWER_REFUSED : ANSWER_NOT_TESTED;
}

/* Makes the groups of `family`, or all for NULL, the probe's. X25519MLKEM768 goes first, as in OpenSSL 3.5. */
static Conversation *offer_groups(Probe *probe, const char *family, GError **error)
{
    const GPtrArray *known = probe->context->catalog->algorithms;
    g_ptr_array_set_size(probe->groups, 0);
    for (guint i = 0; i < known->len; i++) {
        Algorithm *group = known->pdata[i];
        if (group->kind == ALGORITHM_KEM && (!family || g_str_equal(group->family, family)))
            g_ptr_array_insert(probe->groups, g_str_equal(group->name, "X25519MLKEM768") ? 0 : -1, group);
    }
    return say_hello(probe, (Hello){0}, error);
}

static gboolean was_answered(const Conversation *conversation)
{
    return conversation->trace.tls.version || probe_was_cut(conversation);
}

static void note_failed_hello(Probe *probe, const char *id, const char *what, const Failure *failure, const char *fix)
{
    probe_note(probe, id, SEVERITY_HIGH,
               intern_printf("%s, so the probe went on with that. %s", what, failure->message), fix);
}

/* Some servers and paths fail a modern ClientHello, so plainer ones are tried after it. */
Conversation *probe_first_handshake(Probe *probe, GError **error)
{
    g_autoptr(Conversation) large = offer_groups(probe, NULL, error);
    if (!large || was_answered(large))
        return g_steal_pointer(&large);

    /* A post-quantum key share fills a packet that IP must fragment. */
    g_autoptr(Conversation) small = offer_groups(probe, "classical", error);
    if (!small)
        return NULL;
    if (was_answered(small)) {
        note_failed_hello(probe, "pq-hello-fails",
                          "A ClientHello with a post-quantum key share fails, and a classical one works",
                          &large->failure,
                          large->trace.rejected || large->trace.tls.alert
                              ? "Clients on OpenSSL 3.5 send one by default. The server refused it; its log says why."
                              : "Clients on OpenSSL 3.5 send one by default. Let IP fragments through to the server, "
                                "or lower the clients' fragment size.");
        return g_steal_pointer(&small);
    }

    probe->highest_version = TLS1_2_VERSION;
    g_autoptr(Conversation) old = offer_groups(probe, "classical", error);
    if (!old || (!was_answered(old) && !probe_give_up(probe, &large->failure, error)))
        return NULL;
    note_failed_hello(probe, "tls13-hello-fails",
                      "A ClientHello that offers TLS 1.3 fails, and one with TLS 1.2 at most works", &small->failure,
                      "Clients that offer TLS 1.3 cannot log in. The server's log says why: it may allow TLS 1.3 with "
                      "no group or signature scheme for it.");
    return g_steal_pointer(&old);
}

static gboolean try_versions(Probe *probe, guint16 selected, GError **error)
{
    for (int version = TLS1_3_VERSION; version >= TLS1_VERSION; version--) {
        Answer answer = ANSWER_SELECTED;
        if (version != selected) {
            /* Lower ones stay allowed, since a server may answer with its best in place of an alert. */
            g_autoptr(Conversation) trial = say_hello(probe, (Hello){.highest_version = version}, error);
            if (!trial)
                return FALSE;
            guint16 used = trial->trace.tls.version;
            answer = used == version ? ANSWER_ACCEPTED : used ? ANSWER_REFUSED : answer_for_failure(trial);
        }
        probe_answer(probe, "tls", tls_version_name((guint16)version), NULL, answer);
    }
    return TRUE;
}

static gboolean try_key_transport(Probe *probe, GError **error)
{
    Hello hello = {.highest_version = TLS1_2_VERSION, .ciphers = "kRSA:!eNULL"};
    g_autoptr(SSL_CTX) tls_context = new_context(probe, (Hello){0}, error);
    if (!tls_context)
        return FALSE;
    Answer answer = ANSWER_NOT_TESTED;
    if (SSL_CTX_set_cipher_list(tls_context, hello.ciphers)) {
        g_autoptr(Conversation) trial = say_hello(probe, hello, error);
        if (!trial)
            return FALSE;
        answer = trial->trace.tls.version ? ANSWER_ACCEPTED : answer_for_failure(trial);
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

/* Leaves in `left` the groups that the server did not pick, and in `rest` the answer for them. */
static gboolean eliminate_groups(Probe *probe, GPtrArray *left, const Algorithm *curve, Answer *rest, GError **error)
{
    while (left->len > 0) {
        g_autoptr(GPtrArray) offer = g_ptr_array_copy(left, NULL, NULL);
        if (curve && !g_ptr_array_find(offer, curve, NULL))
            g_ptr_array_add(offer, (gpointer)curve);
        /* Before TLS 1.3 a server may prefer a cipher suite that needs no group. */
        g_autoptr(Conversation) trial = say_hello(probe, (Hello){.groups = offer, .ciphers = "ECDHE:!eNULL"}, error);
        if (!trial)
            return FALSE;
        const Algorithm *group = catalog_find_code(probe->context->catalog, ALGORITHM_KEM, trial->trace.tls.group);
        if (!group || !g_ptr_array_remove(left, (gpointer)group)) {
            *rest = answer_for_failure(trial);
            break;
        }
        probe_answer(probe, "kem", group->name, group->family, ANSWER_ACCEPTED);
    }
    return TRUE;
}

/* Returns the groups that --kem names; without it, all that are offered. */
static GPtrArray *list_named_groups(const Probe *probe)
{
    const GArray *names = probe->settings->kems;
    GPtrArray *groups = names->len ? g_ptr_array_new() : g_ptr_array_copy(probe->groups, NULL, NULL);
    for (guint i = 0; i < names->len; i++) {
        const Algorithm *group =
            catalog_find(probe->context->catalog, ALGORITHM_KEM, g_array_index(names, Value, i).text);
        if (!g_ptr_array_find(groups, group, NULL))
            g_ptr_array_add(groups, (gpointer)group);
    }
    return groups;
}

static gboolean try_groups(Probe *probe, const Conversation *first, GError **error)
{
    g_autoptr(GPtrArray) named = list_named_groups(probe);
    const Algorithm *selected = catalog_find_code(probe->context->catalog, ALGORITHM_KEM, first->trace.tls.group);
    g_autoptr(GPtrArray) left = g_ptr_array_copy(named, NULL, NULL);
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
        else if (group->kind == ALGORITHM_KEM && group != selected && !g_ptr_array_find(named, group, NULL))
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
    GArray *schemes = array_new(Scheme);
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
    g_autoptr(SSL_CTX) tls_context = new_context(probe, (Hello){0}, error);
    if (!tls_context)
        return FALSE;
    g_autoptr(GArray) left = list_schemes(probe, tls_context);
    take_scheme(probe, left, first, ANSWER_SELECTED);
    while (left->len > 0) {
        guint count = MIN(left->len, SCHEMES_PER_OFFER);
        g_autoptr(GString) list = g_string_new(NULL);
        for (guint i = 0; i < count; i++)
            g_string_append_printf(list, "%s%s", i ? ":" : "", g_array_index(left, Scheme, i).name);
        /* Before TLS 1.3 a server may prefer a cipher suite that needs no signature. */
        g_autoptr(Conversation) trial =
            say_hello(probe, (Hello){.ciphers = "ECDHE:DHE:!eNULL", .schemes = list->str}, error);
        if (!trial)
            return FALSE;
        if (take_scheme(probe, left, trial, ANSWER_ACCEPTED))
            continue;
        for (guint i = 0; i < count; i++)
            probe_answer(probe, "sig", g_array_index(left, Scheme, i).name, g_array_index(left, Scheme, i).family,
                         answer_for_failure(trial));
        g_array_remove_range(left, 0, count);
    }
    return TRUE;
}

gboolean probe_offers(Probe *probe, const Conversation *first, GError **error)
{
    return try_versions(probe, first->trace.tls.version, error) && try_groups(probe, first, error) &&
           try_schemes(probe, first, error) && try_key_transport(probe, error);
}
