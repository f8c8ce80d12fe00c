/* The password of encrypted keys and PKCS#12 files. Like the environment that it comes from, it belongs to the process.
 */
#pragma once

#include <openssl/provider.h>

#include "base/error.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OSSL_PROVIDER, OSSL_PROVIDER_unload)

/* Takes PQTOLL_KEY_PASSWORD out of the environment, so that no child inherits it. Call it before any thread. */
void password_take_from_environment(void);

/* The file's first line, in place of the environment's password. */
MUST_USE gboolean password_read_file(const char *path, GError **error);

/* Sets another password, such as one that a configuration gives, and hands back the one before. Either may be NULL. */
char *password_exchange(char *other);

/* Empty where none was given. */
const char *password_get(void);

/* The error for a file that did not open in this context, with the old ciphers loaded. FALSE. */
gboolean password_refuse(OSSL_LIB_CTX *context, const char *path, GError **error);

/* RC2, RC4 and single DES, which older exports use, until it is unloaded. NULL where OpenSSL has no legacy provider. */
OSSL_PROVIDER *password_load_old_ciphers(OSSL_LIB_CTX *context);
