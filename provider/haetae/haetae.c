/* The three scheme records: the hashing of messages, the lifetime of keys, and the wiping of the stack. */
#include "haetae/haetae.h"

#include "common/secret.h"
#include "haetae/sign.h"

#include <stdlib.h>
#include <string.h>

static SECRET_FRAME bool draw_keys(const Scheme *scheme, Random *random, uint8_t *public_key, uint8_t *secret_key)
{
    uint8_t seed[HAETAE_SEED_BYTES];
    return random->fill(random, seed, sizeof seed) && haetae_generate(scheme->parameters, seed, public_key, secret_key);
}

static bool generate(const Scheme *scheme, Random *random, uint8_t *public_key, uint8_t *secret_key)
{
    bool done = draw_keys(scheme, random, public_key, secret_key);
    secret_wipe_stack();
    return done;
}

static void *open_public(const Scheme *scheme, const uint8_t *bytes, size_t size)
{
    HaetaePublicKey *key = size == scheme->public_key_bytes ? secret_allocate(sizeof *key) : NULL;
    if (key && haetae_read_public(scheme->parameters, key, bytes))
        return key;
    free(key);
    return NULL;
}

static void close_secret(void *key)
{
    secret_free(key, sizeof(HaetaeSecretKey));
}

static void *open_secret(const Scheme *scheme, const uint8_t *bytes, size_t size)
{
    HaetaeSecretKey *key = size == scheme->secret_key_bytes ? secret_allocate(sizeof *key) : NULL;
    if (key && !haetae_read_secret(scheme->parameters, key, bytes)) {
        close_secret(key);
        key = NULL;
    }
    secret_wipe_stack();
    return key;
}

static bool derive_public(const void *secret_key, uint8_t *public_key)
{
    const HaetaeSecretKey *key = secret_key;
    memcpy(public_key, key->public_bytes, haetae_public_bytes(key->public_key.parameters));
    return true;
}

static void digest_message(uint8_t digest[HAETAE_LONG_SEED_BYTES], const HaetaePublicKey *key,
                           const HaetaeMessage *message)
{
    Keccak hash = key->hash;
    keccak_absorb(&hash, &message->context_size, 1);
    keccak_absorb(&hash, message->context, message->context_size);
    keccak_absorb(&hash, message->bytes, message->size);
    keccak_finish(&hash, KECCAK_SHAKE);
    keccak_squeeze(&hash, digest, HAETAE_LONG_SEED_BYTES);
}

static SECRET_FRAME bool hash_and_sign(const HaetaeSecretKey *key, const uint8_t *randomness,
                                       const HaetaeMessage *message, uint8_t *signature)
{
    uint8_t digest[HAETAE_LONG_SEED_BYTES], seed[HAETAE_LONG_SEED_BYTES];
    digest_message(digest, &key->public_key, message);
    Keccak hash;
    keccak_start(&hash, KECCAK_SHAKE256_RATE);
    keccak_absorb(&hash, key->seed, sizeof key->seed);
    keccak_absorb(&hash, randomness, HAETAE_RANDOMNESS_BYTES);
    keccak_absorb(&hash, digest, sizeof digest);
    keccak_finish(&hash, KECCAK_SHAKE);
    keccak_squeeze(&hash, seed, sizeof seed);
    return haetae_sign(key, seed, digest, signature);
}

bool haetae_sign_message(const void *secret_key, const uint8_t randomness[HAETAE_RANDOMNESS_BYTES],
                         const HaetaeMessage *message, uint8_t *signature)
{
    bool done = hash_and_sign(secret_key, randomness, message, signature);
    secret_wipe_stack();
    return done;
}

bool haetae_verify_message(const void *public_key, const HaetaeMessage *message, const uint8_t *signature,
                           size_t signature_size)
{
    const HaetaePublicKey *key = public_key;
    uint8_t digest[HAETAE_LONG_SEED_BYTES];
    if (signature_size != key->parameters->signature_bytes)
        return false;
    digest_message(digest, key, message);
    return haetae_verify(key, digest, signature);
}

static bool sign(const void *secret_key, Random *random, const uint8_t *message, size_t message_size,
                 uint8_t *signature, size_t *signature_size)
{
    const HaetaeSecretKey *key = secret_key;
    uint8_t randomness[HAETAE_RANDOMNESS_BYTES];
    *signature_size = key->public_key.parameters->signature_bytes;
    bool done = random->fill(random, randomness, sizeof randomness) &&
                haetae_sign_message(key, randomness, &(HaetaeMessage){message, message_size}, signature);
    explicit_bzero(randomness, sizeof randomness);
    return done;
}

static bool verify(const void *public_key, const uint8_t *message, size_t message_size, const uint8_t *signature,
                   size_t signature_size)
{
    return haetae_verify_message(public_key, &(HaetaeMessage){message, message_size}, signature, signature_size);
}

#define RECORD(set, public_size, secret_size, signature_size)                                                          \
    {                                                                                                                  \
        .parameters = &haetae_sets[set], .public_key_bytes = (public_size), .secret_key_bytes = (secret_size),         \
        .output_bytes = (signature_size), .generate = generate, .open_public = open_public, .close_public = free,      \
        .open_secret = open_secret, .close_secret = close_secret, .derive_public = derive_public, .sign = sign,        \
        .verify = verify,                                                                                              \
    }

const Scheme haetae_2 = RECORD(HAETAE_SET_2, 992, 1408, 1474);
const Scheme haetae_3 = RECORD(HAETAE_SET_3, 1472, 2112, 2349);
const Scheme haetae_5 = RECORD(HAETAE_SET_5, 2080, 2752, 2948);
