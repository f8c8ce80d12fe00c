/* Making keys (figure 13), and reading them into the form that signing and verifying use.
 *
 * The matrix held here is half of the specification's A1 modulo q, so that matrix * (1, s1) + s2 = 0. */
#pragma once

#include "common/keccak.h"
#include "haetae/expand.h"

enum { HAETAE_MAX_PUBLIC_BYTES = 2080 };

typedef struct {
    HaetaeMatrix matrix;
    const HaetaeParameters *parameters;
    Keccak hash; /* SHAKE256 that has absorbed the key's bytes */
} HaetaePublicKey;

typedef struct {
    HaetaePublicKey public_key;
    HaetaeSpectrum secret[HAETAE_MAX_LENGTH]; /* 1, s1 and s2 */
    uint8_t seed[HAETAE_SEED_BYTES];          /* K */
    uint8_t public_bytes[HAETAE_MAX_PUBLIC_BYTES];
} HaetaeSecretKey;

size_t haetae_public_bytes(const HaetaeParameters *parameters);

/* Fails only if no stream is left and no secret was short enough. */
bool haetae_generate(const HaetaeParameters *parameters, const uint8_t seed[HAETAE_SEED_BYTES], uint8_t *public_key,
                     uint8_t *secret_key);

/* Fails for a coefficient out of range. */
bool haetae_read_public(const HaetaeParameters *parameters, HaetaePublicKey *key, const uint8_t *bytes);
/* Also fails for a secret that is too long, or does not belong to the public key beside it. */
bool haetae_read_secret(const HaetaeParameters *parameters, HaetaeSecretKey *key, const uint8_t *bytes);
