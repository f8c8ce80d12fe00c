/* The encryption scheme under the KEM. Its callers wipe the stack. */
#pragma once

#include "hqc/ring.h"

typedef struct {
    HqcDense h, s;
} HqcEncryptionKey;

typedef struct {
    HqcDense u, v; /* of v, only the first n1 n2 bits count */
} HqcCiphertext;

/* Writes s = x + hy as bytes. */
void hqc_pke_generate(const HqcParameters *parameters, uint8_t *s, const uint8_t *public_seed,
                      const uint8_t *secret_seed);

/* Gives false for bits set from n on. */
bool hqc_pke_open_public(const HqcParameters *parameters, HqcEncryptionKey *key, const uint8_t *public_seed,
                         const uint8_t *s);
void hqc_pke_open_secret(const HqcParameters *parameters, HqcFactor *y, const uint8_t *secret_seed);

void hqc_pke_encrypt(const HqcParameters *parameters, HqcCiphertext *out, const HqcEncryptionKey *key,
                     const uint8_t *message, const uint8_t *theta);

/* ciphertext is the bytes of u and then of v. */
void hqc_pke_decrypt(const HqcParameters *parameters, uint8_t *message, const HqcFactor *y, const uint8_t *ciphertext);
