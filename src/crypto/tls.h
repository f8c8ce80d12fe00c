/* TLS contexts on a PKI. */
#pragma once

#include <openssl/ssl.h>

#include "crypto/pki.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(SSL_CTX, SSL_CTX_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SSL_SESSION, SSL_SESSION_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SSL, SSL_free)

/* For TLS 1.3 with this group alone. A client verifies the server's chain and name. With `mutual` it has a certificate
 * too, which the server demands. Chains are sent as they stand. A client without a PKI verifies nothing yet. */
SSL_CTX *tls_context_new(const Library *library, const Pki *pki, Side side, const Algorithm *group, gboolean mutual,
                         GError **error);

/* Makes the context send this chain. FALSE leaves the cause in OpenSSL's queue. */
MUST_USE gboolean tls_use_chain(SSL_CTX *context, const GPtrArray *chain, EVP_PKEY *key);
