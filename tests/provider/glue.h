/* Tests of the provider's glue through OpenSSL's public interface. The provider is built in, so sanitizers see it. */
#pragma once

#include <glib.h>
#include <openssl/provider.h>

#include "native_key.h"
#include "provider.h"

/* A library context with the default provider and then ours. */
typedef struct {
    OSSL_LIB_CTX *context;
    OSSL_PROVIDER *standard;
    OSSL_PROVIDER *ours;
} Library;

/* tls_signatures may be NULL. */
Library library_open(const char *tls_signatures);
void library_close(Library *library);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Library, library_close)

/* A row of the table under test, with a fresh key pair and a copy of its public key. */
typedef struct {
    OSSL_LIB_CTX *context;
    const Algorithm *algorithm;
    EVP_PKEY *pair;
    EVP_PKEY *public_key;
} Row;

/* An octet-string parameter of a key. */
GByteArray *key_bytes(const EVP_PKEY *key, const char *parameter);

/* A copy that is cut, or lengthened with zeros, to a size. Its allocation is exact, so that overreads are caught. */
GByteArray *resized(const GByteArray *bytes, size_t size);

/* Skips the test, and is true, where it is slow and slow tests are not asked for. */
bool skipped_as_slow(bool slow);

/* Replaces OpenSSL's allocator, so it comes before any other use of OpenSSL. */
void watch_freed_memory(void);

void check_key_files(const Row *row);
void check_damaged_keys(const Row *row);
void check_signatures(const Row *row);
void check_encapsulation(const Row *row);
void check_handshake(const Row *row);
void add_key_tests(void);
void add_loading_tests(void);
void add_operation_tests(void);
void add_tls_tests(void);
