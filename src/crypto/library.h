/* An OpenSSL library context with just the providers that some algorithms need, and the configuration file that gives a
 * daemon the same. A provider that is not needed stays out, since what it announces would lengthen the hellos. */
#pragma once

#include <openssl/err.h>
#include <openssl/x509.h>

#include "crypto/catalog.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(BIO, BIO_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(EVP_PKEY, EVP_PKEY_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(EVP_PKEY_CTX, EVP_PKEY_CTX_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(EVP_MD_CTX, EVP_MD_CTX_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(X509, X509_free)

/* It must outlive everything made in its context. */
typedef struct {
    OSSL_LIB_CTX *context;
    GPtrArray *loaded; /* of OSSL_PROVIDER */
} Library;

/* Takes an array of Algorithm. */
Library *library_new(const GPtrArray *algorithms, GError **error);
Library *library_new_for_provider(const Provider *provider, GError **error);
void library_free(Library *library);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Library, library_free)

/* The text of an OPENSSL_CONF file. With a group, TLS may use that one alone. */
char *library_configuration(const GPtrArray *algorithms, const Algorithm *group);

/* The folder of the libssl that this process runs on. */
char *library_folder(void);

/* What holds that folder and the openssl command's bin; NULL where this is the system's OpenSSL. */
char *library_private_prefix(void);

/* Call it first, before any thread. A private OpenSSL has the folders of its build compiled in, which may be gone or
 * someone else's by now. This points it, here and in children, at its own modules and at the system's roots, unless the
 * environment names others. It also takes the password of keys out of the environment. */
void library_prepare(void);

/* OpenSSL's reason for its last failure. It empties OpenSSL's queue of errors. */
const char *library_failure(void);

/* As error_fault, with that reason after the message. */
#define error_openssl(error, format, ...) error_fault(error, format ": %s", ##__VA_ARGS__, library_failure())
