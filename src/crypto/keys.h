/* Key pairs of any algorithm in the catalog. */
#pragma once

#include "crypto/library.h"

/* `properties` is an OpenSSL property query, or NULL. A failure leaves its cause in OpenSSL's error queue. */
EVP_PKEY *keys_generate(const Library *library, const Algorithm *algorithm, const char *properties);

/* Returns the digest that this key signs with, or NULL if the scheme has its own. */
const char *keys_digest(const EVP_PKEY *key);

/* Returns the key's signature algorithm, or NULL if the catalog lacks it. */
const Algorithm *keys_identify(const Catalog *catalog, const EVP_PKEY *key);

/* Reads a private key in PEM, DER or PKCS#12, encrypted or not. `path` is for errors. */
EVP_PKEY *keys_read(const Library *library, GBytes *bytes, const char *path, GError **error);

/* Returns the key as unencrypted PKCS#8. */
char *keys_to_pem(const EVP_PKEY *key, GError **error);
