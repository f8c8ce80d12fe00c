/* Reads the password of encrypted keys and PKCS#12 files. It reaches their readers through Catalog and Library. */
#pragma once

#include <openssl/provider.h>

#include "crypto/library.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OSSL_PROVIDER, OSSL_PROVIDER_unload)

/* Returns PQTOLL_KEY_PASSWORD, or "", and unsets it so that no child inherits it. Call it before any thread. */
char *password_take_from_environment(void);

/* Returns the file's first line. */
char *password_read_file(const char *path, GError **error);

/* Sets the error for a file that the library's password did not open, with the old ciphers loaded. Returns FALSE. */
gboolean password_refuse(const Library *library, const char *path, GError **error);

/* Loads RC2, RC4 and single DES, which older exports use. Returns NULL if OpenSSL has no legacy provider. */
OSSL_PROVIDER *password_load_old_ciphers(OSSL_LIB_CTX *context);
