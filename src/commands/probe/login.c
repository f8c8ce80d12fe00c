/* The tests that need credentials: whether they work, resumption, and the largest flight that the server takes. */
#include <openssl/rand.h>
#include <openssl/x509v3.h>

#include "commands/probe/trial.h"

/* The search starts just past the largest limit that is known, and ends when it is this close. */
enum { MOST_PADDING_BYTES = 66000, CLOSE_BYTES = 64 };

static Conversation *log_in(Probe *probe, SSL_CTX *tls_context, const Conversation *before, GError **error)
{
    SupplicantSettings attempt = target_supplicant(probe->target, probe->method, tls_context);
    attempt.session = before ? SSL_get0_session(before->supplicant.peer.tunnel) : NULL;
    return probe_converse(probe, &attempt, error);
}

/* Returns whether the session was resumed, or null. A log-in that fails because it offers to resume is a finding. */
static json_t *describe_resumption(Probe *probe, const Conversation *conversation)
{
    if (conversation && conversation->failure.id)
        probe_note(probe, "resumption-fails", SEVERITY_HIGH,
                   intern_printf("A log-in that offers to resume its session fails. %s", conversation->failure.message),
                   "Mend the server's session cache, or switch it off.");
    if (!conversation || conversation->failure.id)
        return json_null();
    return json_boolean(SSL_session_reused(conversation->supplicant.peer.tunnel));
}

static gboolean try_resumption(Probe *probe, SSL_CTX *tls_context, const Conversation *full, json_t *login,
                               GError **error)
{
    g_autoptr(Conversation) second = log_in(probe, tls_context, full, error);
    if (!second)
        return FALSE;
    json_object_set_new(login, "resumes", describe_resumption(probe, second));
    gboolean resumes = json_is_true(json_object_get(login, "resumes"));
    g_autoptr(Conversation) third = resumes ? log_in(probe, tls_context, second, error) : NULL;
    json_object_set_new(login, "resumes_again", describe_resumption(probe, third));
    return !resumes || third;
}

/* Returns a certificate that only adds size to the chain: the leaf with an extension of random bytes, which do not
 * compress. The identifier is under RFC 5612's enterprise number for documentation. */
static X509 *make_padding_certificate(X509 *leaf, guint bytes)
{
    X509 *padded = X509_dup(leaf);
    g_autofree guint8 *noise = g_malloc0(bytes + 1);
    ASN1_OBJECT *name = OBJ_txt2obj("1.3.6.1.4.1.32473.1", 1);
    ASN1_OCTET_STRING *value = ASN1_OCTET_STRING_new();
    RAND_bytes(noise, (int)bytes);
    ASN1_OCTET_STRING_set(value, noise, (int)bytes);
    X509_EXTENSION *extension = X509_EXTENSION_create_by_OBJ(NULL, name, 0, value);
    X509_add_ext(padded, extension, -1);
    i2d_re_X509_tbs(padded, NULL);
    X509_EXTENSION_free(extension);
    ASN1_OCTET_STRING_free(value);
    ASN1_OBJECT_free(name);
    return padded;
}

static SSL_CTX *new_context(const Probe *probe, GError **error)
{
    g_autoptr(SSL_CTX) tls_context = target_new_context(probe->target, probe->method, TRUE, error);
    return tls_context && probe_limit_offer(probe, tls_context, error) ? g_steal_pointer(&tls_context) : NULL;
}

static Conversation *log_in_with_padding(Probe *probe, guint bytes, GError **error)
{
    g_autoptr(SSL_CTX) tls_context = new_context(probe, error);
    if (!tls_context)
        return NULL;
    g_autoptr(X509) padded = make_padding_certificate(SSL_CTX_get0_certificate(tls_context), bytes);
    if (SSL_CTX_add1_chain_cert(tls_context, padded))
        return log_in(probe, tls_context, NULL, error);
    return error_openssl_null(error, "cannot lengthen the client's chain");
}

static guint flight_bytes(const Conversation *conversation)
{
    return conversation->trace.base.largest_flight_bytes[DIRECTION_UP];
}

/* Bisects. The first try has no padding, so that refusing the extra certificate is not taken for a size limit. */
static gboolean find_largest_flight(Probe *probe, guint taken, json_t *login, GError **error)
{
    guint refused = 0, low = 0, high = 0;
    const char *how = NULL;
    for (guint padding = 0, trials = 0; trials < 2 || (refused > 0 && high - low > CLOSE_BYTES); trials++) {
        g_autoptr(Conversation) trial = log_in_with_padding(probe, padding, error);
        if (!trial)
            return FALSE;
        how = trial->failure.id ? trial->failure.message : how;
        if (trial->failure.id && trials == 0)
            break;
        *(trial->failure.id ? &high : &low) = padding;
        *(trial->failure.id ? &refused : &taken) = flight_bytes(trial);
        padding = trials == 0 ? MOST_PADDING_BYTES : (low + high) / 2;
    }
    /* A server that has gone down or locked the account refuses every size, so one that it took must still pass. */
    g_autoptr(Conversation) control = refused > 0 ? log_in_with_padding(probe, low, error) : NULL;
    if (refused > 0 && !control)
        return FALSE;
    refused = control && control->failure.id ? 0 : refused;
    json_object_set_new(login, "client_flight_bytes",
                        json_pack("{si so so}", "taken", (int)taken, "refused",
                                  refused ? json_integer(refused) : json_null(), "how", json_text(how)));
    return TRUE;
}

json_t *probe_log_in(Probe *probe, GError **error)
{
    g_autoptr(SSL_CTX) tls_context = new_context(probe, error);
    g_autoptr(Conversation) full = tls_context ? log_in(probe, tls_context, NULL, error) : NULL;
    if (!full)
        return NULL;
    const Failure *failure = &full->failure;
    g_autoptr(json_t) login =
        json_pack("{sb so si sn sn sn}", "accepted", !failure->id, "failure", json_text(failure->id), "round_trips",
                  (int)full->trace.base.round_trips, "resumes", "resumes_again", "client_flight_bytes");
    /* No second try, which might lock the account. */
    if (failure->id)
        probe_note_failure(probe, *failure);
    else if (!try_resumption(probe, tls_context, full, login, error) ||
             (probe->method == METHOD_TLS && !find_largest_flight(probe, flight_bytes(full), login, error)))
        return NULL;
    return g_steal_pointer(&login);
}
