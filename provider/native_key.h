/* Makes, reads and writes the keys of OpenSSL's own algorithms, in the encodings that hybrids use. */
#pragma once

#include <openssl/evp.h>

#include "part.h"

DEFINE_AUTO(EVP_PKEY, EVP_PKEY_free)
DEFINE_AUTO(EVP_PKEY_CTX, EVP_PKEY_CTX_free)

/* Each gives a key of the half's part, which the caller owns, or NULL. Only the canonical encoding is read. */
EVP_PKEY *native_key_generate(const Half *half);
EVP_PKEY *native_key_read_public(const Half *half, const uint8_t *public_key);
EVP_PKEY *native_key_read_secret(const Half *half, Bytes secret_key);

MUST_USE bool native_key_write_public(const Half *half, const EVP_PKEY *key, uint8_t *public_key);
MUST_USE bool native_key_write_secret(const Half *half, const EVP_PKEY *key, BUF_MEM *out);
