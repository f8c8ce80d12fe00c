#include "protocols/tls/group.h"

#include "crypto/tls.h"

/* The flights of a handshake with a HelloRetryRequest. */
enum { MOST_TURNS = 6 };

static gboolean shake_hands(SSL_CTX *client_context, SSL_CTX *server_context)
{
    g_autoptr(SSL) client = SSL_new(client_context), server = SSL_new(server_context);
    BIO *client_end = NULL, *server_end = NULL;
    if (!client || !server || !BIO_new_bio_pair(&client_end, 1 << 18, &server_end, 1 << 18))
        return FALSE;
    SSL_set_bio(client, client_end, client_end);
    SSL_set_bio(server, server_end, server_end);
    SSL_set_connect_state(client);
    SSL_set_accept_state(server);
    for (int turn = 0; turn < MOST_TURNS && !SSL_is_init_finished(server); turn++) {
        SSL *side = turn % 2 == 0 ? client : server;
        int result = SSL_do_handshake(side);
        if (result != 1 && SSL_get_error(side, result) != SSL_ERROR_WANT_READ)
            return FALSE;
    }
    return SSL_is_init_finished(server);
}

/* A handshake in memory, on certificates that are quick to make. */
static gboolean try_group(const Catalog *catalog, const Algorithm *group, GError **error)
{
    const Algorithm *sig = catalog_find(catalog, ALGORITHM_SIGNATURE, "ECDSA-P256");
    g_autoptr(Pki) pki = pki_generate(catalog, &(PkiShape){sig, sig, .server_name = PKI_SERVER_NAME}, error);
    g_autoptr(GPtrArray) algorithms = g_ptr_array_new();
    g_ptr_array_add(algorithms, (gpointer)group);
    g_ptr_array_add(algorithms, (gpointer)sig);
    g_autoptr(Library) library = pki ? library_new(catalog, algorithms, error) : NULL;
    g_autoptr(SSL_CTX) client = library ? tls_context_new(library, pki, SIDE_CLIENT, group, FALSE, error) : NULL;
    g_autoptr(SSL_CTX) server = client ? tls_context_new(library, pki, SIDE_SERVER, group, FALSE, error) : NULL;
    return server && (shake_hands(client, server) || error_openssl(error, "a handshake in memory failed"));
}

static Failure explain(const Algorithm *group, const char *cause)
{
    return (Failure){
        FAILURE_UNUSABLE_GROUP,
        intern_printf("TLS 1.3 cannot use %s of the provider %s: %s.", group->name, group->tls_provider->name, cause),
        "Choose another key exchange, or a build of the provider that has this one for TLS 1.3."};
}

Failure group_find_fault(RunContext *context, const Cell *cell)
{
    const Algorithm *group = catalog_find(context->catalog, ALGORITHM_KEM, cell->kem);
    if (!group || !group->tls_provider->path || group->tls_provider->own)
        return (Failure){0};
    const char *key = intern_printf("usable group %s", group->name);
    if (g_datalist_get_data(&context->cache, key))
        return (Failure){0};
    if (group->lacks_tls13)
        return explain(group, "the provider does not offer it for that version");
    g_autoptr(GError) cause = NULL;
    if (!try_group(context->catalog, group, &cause))
        return explain(group, cause->message);
    g_datalist_set_data(&context->cache, key, (gpointer)group);
    return (Failure){0};
}
