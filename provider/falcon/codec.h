/* The encodings of section 3.11. Readers refuse non-canonical encodings. The caller checks the size of a key. */
#pragma once

#include "falcon/parameters.h"
#include "scheme.h"

typedef struct {
    FALCON_ALIGNED int16_t s2[FALCON_MAX_DEGREE];
    uint8_t nonce[FALCON_NONCE_BYTES];
} FalconSignature;

/* The coefficients of h are in [0, q). */
void falcon_write_public(const FalconParameters *parameters, uint8_t *out, const int16_t *h);
MUST_USE bool falcon_read_public(const FalconParameters *parameters, int16_t *h, const uint8_t *in);

void falcon_write_secret(const FalconParameters *parameters, uint8_t *out, const FalconTrapdoor *trapdoor);
MUST_USE bool falcon_read_secret(const FalconParameters *parameters, FalconTrapdoor *trapdoor, const uint8_t *in);

/* Whether a signature can be written in this many bytes, found in constant time. The answer is still secret. */
bool falcon_signature_fits(const FalconParameters *parameters, const FalconSignature *signature, size_t size);
/* The signature is public and fits. Gives its size. */
size_t falcon_write_signature(const FalconParameters *parameters, uint8_t *out, const FalconSignature *signature,
                              bool padded);
/* Takes a signature with no padding or with all of it. */
MUST_USE bool falcon_read_signature(const FalconParameters *parameters, FalconSignature *signature, const uint8_t *in,
                                    size_t size);
