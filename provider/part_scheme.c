/* Halves whose part is a scheme of ours. */
#include <openssl/rand.h>
#include <stdatomic.h>

#include "part.h"

typedef struct {
    Random random;
    OSSL_LIB_CTX *library;
} LibraryRandom;

static bool fill(Random *random, uint8_t *out, size_t size)
{
    return RAND_priv_bytes_ex(((LibraryRandom *)random)->library, out, size, 0) == 1;
}

#define RANDOM_OF(half) (&(LibraryRandom){{fill}, (half)->library}.random)

/* Two threads may open a key at once: the first to finish is kept. */
static void *keep_first(void *_Atomic *place, void *opened, void (*discard)(void *))
{
    void *earlier = NULL;
    if (!opened || atomic_compare_exchange_strong(place, &earlier, opened))
        return opened;
    discard(opened);
    return earlier;
}

static void *opened_public(Half *half)
{
    const Scheme *scheme = half->part->scheme;
    void *opened = half->opened_public;
    if (opened)
        return opened;
    opened = scheme->open_public(scheme, half->public_key, scheme->public_key_bytes);
    return keep_first(&half->opened_public, opened, scheme->close_public);
}

static void *opened_secret(Half *half)
{
    const Scheme *scheme = half->part->scheme;
    void *opened = half->opened_secret;
    if (opened)
        return opened;
    opened = scheme->open_secret(scheme, half->secret_key, scheme->secret_key_bytes);
    return keep_first(&half->opened_secret, opened, scheme->close_secret);
}

static PartSizes sizes(const Part *part, bool compact)
{
    (void)compact;
    const Scheme *scheme = part->scheme;
    return (PartSizes){scheme->public_key_bytes, scheme->secret_key_bytes, scheme->output_bytes,
                       scheme->shared_secret_bytes};
}

static bool generate(Half *half)
{
    const Scheme *scheme = half->part->scheme;
    half->secret_key = OPENSSL_secure_malloc(scheme->secret_key_bytes);
    return half->secret_key && scheme->generate(scheme, RANDOM_OF(half), half->public_key, half->secret_key);
}

static bool read_public(Half *half)
{
    return opened_public(half) != NULL;
}

static bool read_secret(Half *half, Bytes secret_key)
{
    const Scheme *scheme = half->part->scheme;
    if (secret_key.size != scheme->secret_key_bytes)
        return false;
    half->secret_key = OPENSSL_secure_malloc(secret_key.size);
    if (!half->secret_key)
        return false;
    memcpy(half->secret_key, secret_key.data, secret_key.size);
    const void *opened = opened_secret(half);
    return opened && scheme->derive_public(opened, half->public_key);
}

static bool write_secret(const Half *half, BUF_MEM *out)
{
    return buffer_append(out, (Bytes){half->secret_key, half->part->scheme->secret_key_bytes});
}

static void clear(Half *half)
{
    const Scheme *scheme = half->part->scheme;
    if (half->opened_public)
        scheme->close_public(half->opened_public);
    if (half->opened_secret)
        scheme->close_secret(half->opened_secret);
    OPENSSL_secure_clear_free(half->secret_key, scheme->secret_key_bytes);
    half->opened_public = NULL;
    half->opened_secret = NULL;
    half->secret_key = NULL;
}

static bool sign(Half *half, SignOptions options, Bytes message, uint8_t *signature, size_t *signature_size)
{
    (void)options;
    const void *key = opened_secret(half);
    return key && half->part->scheme->sign(key, RANDOM_OF(half), message.data, message.size, signature, signature_size);
}

static bool verify(Half *half, SignOptions options, Bytes message, Bytes signature)
{
    (void)options;
    const void *key = opened_public(half);
    return key && half->part->scheme->verify(key, message.data, message.size, signature.data, signature.size);
}

static bool encapsulate(Half *half, uint8_t *ciphertext, uint8_t *shared_secret)
{
    const void *key = opened_public(half);
    return key && half->part->scheme->encapsulate(key, RANDOM_OF(half), ciphertext, shared_secret);
}

static bool decapsulate(Half *half, const uint8_t *ciphertext, uint8_t *shared_secret)
{
    const void *key = opened_secret(half);
    return key && half->part->scheme->decapsulate(key, ciphertext, shared_secret);
}

const PartOperations scheme_operations = {
    sizes, generate, read_public, read_secret, write_secret, clear, sign, verify, encapsulate, decapsulate,
};
