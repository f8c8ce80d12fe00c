/* The KEM (figure 8) and its four scheme records. */
#include "smaugt/smaugt.h"

#include "common/keccak.h"
#include "common/secret.h"
#include "smaugt/pke.h"

#include <stdlib.h>
#include <string.h>

enum {
    HASH_BYTES = 32,
    SHARED_BYTES = 32,
    MAX_PUBLIC_BYTES = 1440,
    MAX_CIPHERTEXT_BYTES = 1376,
    /* The stack depth that the operations use. */
    GENERATE_STACK_BYTES = 40 * 1024,
    OTHER_STACK_BYTES = 16 * 1024,
};

/* Both kinds of opened key. A public one ends after the spectra of A and b; in a secret one those of s follow. */
typedef struct {
    const Scheme *scheme;
    uint8_t public_hash[HASH_BYTES];
    uint8_t rejection_seed[SMAUGT_SEED_BYTES]; /* d */
    uint8_t public_bytes[MAX_PUBLIC_BYTES];
    SmaugtSpectrum spectra[];
} Key;

/* The output of G. */
typedef struct {
    uint8_t seed[SMAUGT_SEED_BYTES];
    uint8_t shared[SHARED_BYTES];
} Derived;

static void derive(Derived *out, const uint8_t *secret, size_t size, const uint8_t hash[HASH_BYTES])
{
    Keccak keccak;
    keccak_start(&keccak, KECCAK_SHAKE256_RATE);
    keccak_absorb(&keccak, secret, size);
    keccak_absorb(&keccak, hash, HASH_BYTES);
    keccak_finish(&keccak, KECCAK_SHAKE);
    keccak_squeeze(&keccak, (uint8_t *)out, sizeof *out);
}

/* A secret key is s, d and the public key. */
static size_t public_offset(const Scheme *scheme)
{
    return scheme->secret_key_bytes - scheme->public_key_bytes;
}

static SECRET_FRAME bool draw_keys(const Scheme *scheme, Random *random, uint8_t *public_key, uint8_t *secret_key)
{
    uint8_t *copy = secret_key + public_offset(scheme), seed[SMAUGT_SEED_BYTES], seeds[2 * SMAUGT_SEED_BYTES];
    if (!random->fill(random, copy - SMAUGT_SEED_BYTES, SMAUGT_SEED_BYTES) || !random->fill(random, seed, sizeof seed))
        return false;
    keccak_hash(KECCAK_SHA3_512_RATE, KECCAK_SHA3, seeds, sizeof seeds, seed, sizeof seed);
    smaugt_generate(scheme->parameters, seeds, public_key, secret_key);
    memcpy(copy, public_key, scheme->public_key_bytes);
    return true;
}

static bool generate(const Scheme *scheme, Random *random, uint8_t *public_key, uint8_t *secret_key)
{
    bool done = draw_keys(scheme, random, public_key, secret_key);
    secret_wipe_stack_bytes(GENERATE_STACK_BYTES);
    return done;
}

static size_t key_size(const SmaugtParameters *parameters, bool secret)
{
    return sizeof(Key) + (smaugt_public_spectra(parameters) + (secret ? parameters->rank : 0)) * sizeof(SmaugtSpectrum);
}

static Key *open_key(const Scheme *scheme, const uint8_t *public_bytes, bool secret)
{
    Key *key = secret_allocate(key_size(scheme->parameters, secret));
    if (!key)
        return NULL;
    key->scheme = scheme;
    memcpy(key->public_bytes, public_bytes, scheme->public_key_bytes);
    keccak_hash(KECCAK_SHA3_256_RATE, KECCAK_SHA3, key->public_hash, HASH_BYTES, public_bytes,
                scheme->public_key_bytes);
    smaugt_read_public(scheme->parameters, key->spectra, public_bytes);
    return key;
}

static void *open_public(const Scheme *scheme, const uint8_t *bytes, size_t size)
{
    return size == scheme->public_key_bytes ? open_key(scheme, bytes, false) : NULL;
}

static void close_secret(void *secret_key)
{
    Key *key = secret_key;
    if (key)
        secret_free(key, key_size(key->scheme->parameters, true));
}

static SECRET_FRAME Key *expand_secret(const Scheme *scheme, const uint8_t *bytes)
{
    const SmaugtParameters *parameters = scheme->parameters;
    const uint8_t *public_bytes = bytes + public_offset(scheme);
    Key *key = open_key(scheme, public_bytes, true);
    if (!key || !smaugt_read_secret(parameters, key->spectra + smaugt_public_spectra(parameters), bytes)) {
        close_secret(key);
        return NULL;
    }
    memcpy(key->rejection_seed, public_bytes - SMAUGT_SEED_BYTES, SMAUGT_SEED_BYTES);
    return key;
}

static void *open_secret(const Scheme *scheme, const uint8_t *bytes, size_t size)
{
    Key *key = size == scheme->secret_key_bytes ? expand_secret(scheme, bytes) : NULL;
    secret_wipe_stack_bytes(OTHER_STACK_BYTES);
    return key;
}

/* Fails unless s belongs to the public key beside it. */
static bool derive_public(const void *secret_key, uint8_t *public_key)
{
    const Key *key = secret_key;
    const SmaugtParameters *parameters = key->scheme->parameters;
    memcpy(public_key, key->public_bytes, key->scheme->public_key_bytes);
    bool belongs =
        smaugt_is_pair(parameters, key->spectra, key->spectra + smaugt_public_spectra(parameters), public_key);
    secret_wipe_stack_bytes(OTHER_STACK_BYTES);
    return belongs;
}

static void seal(const Key *key, const uint8_t *message, uint8_t *ciphertext, uint8_t *shared_secret)
{
    const SmaugtParameters *parameters = key->scheme->parameters;
    Derived derived;
    derive(&derived, message, parameters->message_bytes, key->public_hash);
    smaugt_encrypt(parameters, key->spectra, message, derived.seed, ciphertext);
    memcpy(shared_secret, derived.shared, SHARED_BYTES);
}

static SECRET_FRAME bool draw_and_seal(const Key *key, Random *random, uint8_t *ciphertext, uint8_t *shared_secret)
{
    const SmaugtParameters *parameters = key->scheme->parameters;
    uint8_t message[SMAUGT_DEGREE / 8];
    if (!random->fill(random, message, parameters->message_bytes))
        return false;
    seal(key, message, ciphertext, shared_secret);
    return true;
}

static bool encapsulate(const void *public_key, Random *random, uint8_t *ciphertext, uint8_t *shared_secret)
{
    bool done = draw_and_seal(public_key, random, ciphertext, shared_secret);
    secret_wipe_stack_bytes(OTHER_STACK_BYTES);
    return done;
}

static SECRET_FRAME void unseal(const Key *key, const uint8_t *ciphertext, uint8_t *shared_secret)
{
    const SmaugtParameters *parameters = key->scheme->parameters;
    size_t size = key->scheme->output_bytes;
    uint8_t message[SMAUGT_DEGREE / 8], again[MAX_CIPHERTEXT_BYTES], hash[HASH_BYTES];
    smaugt_decrypt(parameters, key->spectra + smaugt_public_spectra(parameters), ciphertext, message);
    seal(key, message, again, shared_secret);

    Derived rejection;
    keccak_hash(KECCAK_SHA3_256_RATE, KECCAK_SHA3, hash, sizeof hash, ciphertext, size);
    derive(&rejection, key->rejection_seed, SMAUGT_SEED_BYTES, hash);
    secret_copy_if(secret_differ(again, ciphertext, size), shared_secret, rejection.shared, SHARED_BYTES);
}

static bool decapsulate(const void *secret_key, const uint8_t *ciphertext, uint8_t *shared_secret)
{
    unseal(secret_key, ciphertext, shared_secret);
    secret_wipe_stack_bytes(OTHER_STACK_BYTES);
    return true;
}

/* The sizes, and then the fields of SmaugtParameters. */
#define RECORD(public_size, secret_size, ciphertext_size, ...)                                                         \
    {                                                                                                                  \
        .public_key_bytes = (public_size), .secret_key_bytes = (secret_size), .output_bytes = (ciphertext_size),       \
        .shared_secret_bytes = SHARED_BYTES, .parameters = &(const SmaugtParameters){__VA_ARGS__},                     \
        .generate = generate, .open_public = open_public, .open_secret = open_secret, .close_public = free,            \
        .close_secret = close_secret, .derive_public = derive_public, .encapsulate = encapsulate,                      \
        .decapsulate = decapsulate,                                                                                    \
    }

const Scheme smaugt_1 = RECORD(672, 832, 672, .rank = 2, .key_bits = 10, .vector_bits = 8, .carrier_bits = 5,
                               .weight = 70, .ephemeral_bits = 3, .message_bytes = 32);
const Scheme smaugt_3 = RECORD(1088, 1312, 992, .rank = 3, .key_bits = 11, .vector_bits = 9, .carrier_bits = 4,
                               .weight = 88, .ephemeral_bits = 2, .message_bytes = 32);
const Scheme smaugt_5 = RECORD(1440, 1728, 1376, .rank = 4, .key_bits = 11, .vector_bits = 9, .carrier_bits = 7,
                               .weight = 87, .ephemeral_bits = 4, .message_bytes = 32);
const Scheme smaugt_timer = RECORD(672, 832, 608, .rank = 2, .key_bits = 10, .vector_bits = 8, .carrier_bits = 3,
                                   .weight = 70, .ephemeral_bits = 3, .message_bytes = 16);
