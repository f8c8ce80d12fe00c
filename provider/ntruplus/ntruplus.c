/* The KEM of section 6.3, and its three scheme records. */
#include "ntruplus/ntruplus.h"

#include "common/keccak.h"
#include "common/secret.h"
#include "ntruplus/noise.h"
#include "ntruplus/ring.h"
#include "ntruplus/transform.h"
#include "ntruplus/values.h"

#include <stdlib.h>
#include <string.h>

enum {
    SEED_BYTES = 32,
    DIGEST_BYTES = 32,
    SHARED_SECRET_BYTES = 32,
    MAX_MESSAGE_BYTES = NTRUPLUS_MAX_DEGREE / 8,
    MAX_NOISE_BYTES = NTRUPLUS_MAX_DEGREE / 4,
    MAX_ENCODED_BYTES = NTRUPLUS_MAX_DEGREE * 3 / 2,
    /* More than two attempts in three succeed, so only a broken generator gets this far. */
    MAX_ATTEMPTS = 256,
    STACK_BYTES = 18 * 1024,
    READING_STACK_BYTES = 4 * 1024,
};

typedef enum { HASH_F, HASH_G, HASH_H } Hash;

typedef struct {
    NtruplusPolynomial h;
    const NtruplusParameters *parameters;
    uint8_t digest[DIGEST_BYTES];
} PublicKey;

typedef struct {
    NtruplusPolynomial f, h_inverse;
    const NtruplusParameters *parameters;
    uint8_t digest[DIGEST_BYTES];
} SecretKey;

/* Algorithms 8 to 10. */
static void hash(Hash function, uint8_t *out, size_t out_size, const uint8_t *in, size_t size)
{
    Keccak keccak;
    keccak_start(&keccak, KECCAK_SHAKE256_RATE);
    keccak_absorb(&keccak, &(uint8_t){function}, 1);
    keccak_absorb(&keccak, in, size);
    keccak_finish(&keccak, KECCAK_SHAKE);
    keccak_squeeze(&keccak, out, out_size);
}

/* Either loop of algorithm 11. That a discarded candidate had no inverse says nothing of the one that is kept. */
static bool draw_invertible(const NtruplusParameters *parameters, Random *random, int16_t constant,
                            NtruplusPolynomial *f, NtruplusPolynomial *inverse)
{
    uint8_t seed[SEED_BYTES], noise[MAX_NOISE_BYTES];
    for (int attempt = 0; attempt < MAX_ATTEMPTS && random->fill(random, seed, sizeof seed); attempt++) {
        secret_mark(seed, sizeof seed);
        keccak_hash(KECCAK_SHAKE256_RATE, KECCAK_SHAKE, noise, parameters->degree / 4, seed, sizeof seed);
        ntruplus_sample(parameters, f, noise, 3);
        f->at[0] += constant;
        ntruplus_transform(parameters, f);
        bool invertible;
        ntruplus_invert(parameters, inverse, f, &invertible);
        if (secret_reveal(invertible))
            return true;
    }
    return false;
}

static void write_public(const NtruplusParameters *parameters, uint8_t *public_key, uint8_t *digest,
                         const NtruplusPolynomial *h)
{
    ntruplus_write(parameters, public_key, h);
    secret_publish(public_key, ntruplus_encoded_bytes(parameters));
    hash(HASH_F, digest, DIGEST_BYTES, public_key, ntruplus_encoded_bytes(parameters));
}

static SECRET_FRAME bool generate_keys(const NtruplusParameters *parameters, Random *random, uint8_t *public_key,
                                       uint8_t *secret_key)
{
    NtruplusPolynomial f, g, h, h_inverse;
    if (!draw_invertible(parameters, random, 1, &f, &h) || !draw_invertible(parameters, random, 0, &g, &h_inverse))
        return false;
    ntruplus_multiply(parameters, &h, &h, &g);
    ntruplus_multiply(parameters, &h_inverse, &h_inverse, &f);
    size_t size = ntruplus_encoded_bytes(parameters);
    ntruplus_write(parameters, secret_key, &f);
    ntruplus_write(parameters, secret_key + size, &h_inverse);
    write_public(parameters, public_key, secret_key + 2 * size, &h);
    return true;
}

static bool generate(const Scheme *scheme, Random *random, uint8_t *public_key, uint8_t *secret_key)
{
    bool done = generate_keys(scheme->parameters, random, public_key, secret_key);
    secret_wipe_stack_bytes(STACK_BYTES);
    return done;
}

static void *open_public(const Scheme *scheme, const uint8_t *bytes, size_t size)
{
    PublicKey *key = size == scheme->public_key_bytes ? aligned_alloc(_Alignof(PublicKey), sizeof *key) : NULL;
    bool canonical = false;
    if (key)
        ntruplus_read(scheme->parameters, &key->h, bytes, &canonical);
    if (!canonical) {
        free(key);
        return NULL;
    }
    key->parameters = scheme->parameters;
    hash(HASH_F, key->digest, sizeof key->digest, bytes, size);
    return key;
}

static void close_secret(void *key)
{
    secret_free(key, sizeof(SecretKey));
}

static SECRET_FRAME bool read_secret(SecretKey *key, const uint8_t *bytes)
{
    size_t size = ntruplus_encoded_bytes(key->parameters);
    bool f_canonical, h_canonical;
    ntruplus_read(key->parameters, &key->f, bytes, &f_canonical);
    ntruplus_read(key->parameters, &key->h_inverse, bytes + size, &h_canonical);
    memcpy(key->digest, bytes + 2 * size, sizeof key->digest);
    secret_publish(key->digest, sizeof key->digest);
    return secret_reveal(f_canonical & h_canonical);
}

static void *open_secret(const Scheme *scheme, const uint8_t *bytes, size_t size)
{
    SecretKey *key = size == scheme->secret_key_bytes ? secret_allocate(sizeof *key) : NULL;
    if (!key)
        return NULL;
    key->parameters = scheme->parameters;
    bool valid = read_secret(key, bytes);
    secret_wipe_stack_bytes(READING_STACK_BYTES);
    if (!valid)
        close_secret(key);
    return valid ? key : NULL;
}

/* Whether a transformed polynomial is a constant plus 3 times another. The verdict is secret. */
static bool is_constant_modulo_3(const NtruplusParameters *parameters, NtruplusPolynomial *f, int16_t constant)
{
    static const NtruplusPolynomial zero;
    bool equal;
    ntruplus_transform_back(parameters, f);
    ntruplus_modulo_3(parameters, f);
    f->at[0] -= constant;
    ntruplus_compare(parameters, f, &zero, &equal);
    return equal;
}

/* Fails for a damaged key. In a sound one f is 1 and g = h f is 0 modulo 3, and the digest is that of h. */
static SECRET_FRAME bool derive_and_check(const SecretKey *key, uint8_t *public_key)
{
    const NtruplusParameters *parameters = key->parameters;
    NtruplusPolynomial h, g, f = key->f;
    uint8_t digest[DIGEST_BYTES];
    bool sound;
    ntruplus_invert(parameters, &h, &key->h_inverse, &sound);
    ntruplus_multiply(parameters, &g, &h, &f);
    sound &= is_constant_modulo_3(parameters, &f, 1);
    sound &= is_constant_modulo_3(parameters, &g, 0);
    write_public(parameters, public_key, digest, &h);
    return secret_reveal(sound) && memcmp(digest, key->digest, sizeof digest) == 0;
}

static bool derive_public(const void *secret_key, uint8_t *public_key)
{
    bool done = derive_and_check(secret_key, public_key);
    secret_wipe_stack_bytes(STACK_BYTES);
    return done;
}

/* Lines 2 to 4 of algorithm 12. message has room for the digest behind it. */
static void derive_key_and_r(const NtruplusParameters *parameters, uint8_t *shared_secret, NtruplusPolynomial *r,
                             uint8_t *message, const uint8_t *digest)
{
    uint8_t derived[SHARED_SECRET_BYTES + MAX_NOISE_BYTES];
    size_t size = parameters->degree / 8;
    memcpy(message + size, digest, DIGEST_BYTES);
    hash(HASH_H, derived, SHARED_SECRET_BYTES + 2 * size, message, size + DIGEST_BYTES);
    memcpy(shared_secret, derived, SHARED_SECRET_BYTES);
    ntruplus_sample(parameters, r, derived + SHARED_SECRET_BYTES, 1);
    ntruplus_transform(parameters, r);
}

static void derive_pad(const NtruplusParameters *parameters, uint8_t *pad, const NtruplusPolynomial *r)
{
    uint8_t encoded[MAX_ENCODED_BYTES];
    ntruplus_write(parameters, encoded, r);
    hash(HASH_G, pad, parameters->degree / 4, encoded, ntruplus_encoded_bytes(parameters));
}

/* Algorithm 12. */
static SECRET_FRAME bool encrypt_fresh(const PublicKey *key, Random *random, uint8_t *ciphertext,
                                       uint8_t *shared_secret)
{
    const NtruplusParameters *parameters = key->parameters;
    uint8_t message[MAX_MESSAGE_BYTES + DIGEST_BYTES], pad[MAX_NOISE_BYTES];
    NtruplusPolynomial r, m;
    size_t size = parameters->degree / 8;
    if (!random->fill(random, message, size))
        return false;
    secret_mark(message, size);
    derive_key_and_r(parameters, shared_secret, &r, message, key->digest);
    derive_pad(parameters, pad, &r);
    for (size_t i = 0; i < size; i++)
        pad[i] ^= message[i];
    ntruplus_sample(parameters, &m, pad, 1);
    ntruplus_transform(parameters, &m);
    ntruplus_multiply(parameters, &r, &r, &key->h);
    ntruplus_add(parameters, &r, &m, 1);
    ntruplus_write(parameters, ciphertext, &r);
    secret_publish(ciphertext, ntruplus_encoded_bytes(parameters));
    return true;
}

static bool encapsulate(const void *public_key, Random *random, uint8_t *ciphertext, uint8_t *shared_secret)
{
    bool done = encrypt_fresh(public_key, random, ciphertext, shared_secret);
    secret_wipe_stack_bytes(STACK_BYTES);
    return done;
}

/* Algorithm 13. Only the overall result is revealed, not which check failed. */
static SECRET_FRAME bool decrypt_and_check(const SecretKey *key, const uint8_t *ciphertext, uint8_t *shared_secret)
{
    const NtruplusParameters *parameters = key->parameters;
    uint8_t message[MAX_MESSAGE_BYTES + DIGEST_BYTES], pad[MAX_NOISE_BYTES];
    NtruplusPolynomial r, m, other;
    bool canonical, decoded, equal;
    ntruplus_read(parameters, &r, ciphertext, &canonical);
    ntruplus_multiply(parameters, &m, &r, &key->f);
    ntruplus_transform_back(parameters, &m);
    ntruplus_modulo_3(parameters, &m);
    other = m;
    ntruplus_transform(parameters, &other);
    ntruplus_add(parameters, &r, &other, -1);
    ntruplus_multiply(parameters, &r, &r, &key->h_inverse);
    derive_pad(parameters, pad, &r);
    ntruplus_unpad(parameters, message, &m, pad, &decoded);
    derive_key_and_r(parameters, shared_secret, &other, message, key->digest);
    ntruplus_compare(parameters, &r, &other, &equal);
    if (secret_reveal(canonical & decoded & equal))
        return true;
    explicit_bzero(shared_secret, SHARED_SECRET_BYTES);
    return false;
}

static bool decapsulate(const void *secret_key, const uint8_t *ciphertext, uint8_t *shared_secret)
{
    bool done = decrypt_and_check(secret_key, ciphertext, shared_secret);
    secret_wipe_stack_bytes(STACK_BYTES);
    return done;
}

#define RECORD(n, d, root_table)                                                                                       \
    {                                                                                                                  \
        .public_key_bytes = 3 * (n) / 2, .secret_key_bytes = 3 * (n) + DIGEST_BYTES, .output_bytes = 3 * (n) / 2,      \
        .shared_secret_bytes = SHARED_SECRET_BYTES,                                                                    \
        .parameters = &(const NtruplusParameters){(n), (d), (n) / (d) / NTRUPLUS_BLOCK_LEAVES, &(root_table)},         \
        .generate = generate, .open_public = open_public, .open_secret = open_secret, .close_public = free,            \
        .close_secret = close_secret, .derive_public = derive_public, .encapsulate = encapsulate,                      \
        .decapsulate = decapsulate,                                                                                    \
    }

/* Table 5. */
const Scheme ntruplus_768 = RECORD(768, 4, ntruplus_roots_576);
const Scheme ntruplus_864 = RECORD(864, 3, ntruplus_roots_864);
const Scheme ntruplus_1152 = RECORD(1152, 4, ntruplus_roots_864);
