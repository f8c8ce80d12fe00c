/* Deterministic sources of random bytes. Hand a scheme the member `random`. None needs freeing. */
#pragma once

#include "common/keccak.h"
#include "scheme.h"

enum { NIST_SEED_BYTES = 48 };

typedef struct {
    Random random;
    size_t draws_left; /* before each further one fails; starts without limit */
    Keccak shake;
    uint8_t key[32], counter[16];
} TestRandom;

TestRandom random_from_number(uint64_t seed);
/* One stream, SHAKE256(seed || 00), as in HQC's known answers. */
TestRandom random_shake(const uint8_t seed[NIST_SEED_BYTES]);
/* AES-256 CTR_DRBG without derivation function (SP 800-90A section 10.2.1), as in NIST's known answers. Its state moves
 * after each draw, so the split into draws matters. */
TestRandom random_nist(const uint8_t seed[NIST_SEED_BYTES]);

/* Draws that cannot fail, for a test's own use. */
void random_bytes(TestRandom *source, void *out, size_t size);
uint32_t random_below(TestRandom *source, uint32_t bound);
