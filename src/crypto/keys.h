/* Key pairs of any algorithm in the catalog. */
#pragma once

#include "crypto/library.h"

/* `properties` may pick a provider, or be NULL. NULL leaves the cause in OpenSSL's queue. */
EVP_PKEY_CTX *keys_new_generator(const Library *library, const Algorithm *algorithm, const char *properties);
EVP_PKEY *keys_generate(const Library *library, const Algorithm *algorithm, GError **error);

/* The digest that this key signs with; NULL where the scheme has its own. */
const char *keys_digest(const EVP_PKEY *key);

/* The key's signature algorithm; NULL where the catalog has none like it. */
const Algorithm *keys_identify(const Catalog *catalog, const EVP_PKEY *key);

/* A private key in PEM, DER or PKCS#12, encrypted or not. `path` is for errors. */
EVP_PKEY *keys_read(const Library *library, GBytes *bytes, const char *path, GError **error);

/* PKCS#8, not encrypted. */
char *keys_to_pem(const EVP_PKEY *key, GError **error);
