/* A signature as bytes (section 5.2): the challenge, the low bytes of z1, the lengths of two codes, the code of z1's
 * high parts, that of the hint, and zeros up to the set's size. */
#pragma once

#include "haetae/parameters.h"

typedef struct {
    HaetaePolynomial response[HAETAE_MAX_COLUMNS]; /* z1 */
    HaetaePolynomial hint[HAETAE_MAX_ROWS];        /* around zero */
    uint8_t challenge[HAETAE_CHALLENGE_BYTES];
} HaetaeSignature;

/* Fails if the values do not fit. */
bool haetae_write_signature(const HaetaeParameters *parameters, uint8_t *out, const HaetaeSignature *signature);
/* Fails unless the bytes are exactly what writing the values gives. */
bool haetae_read_signature(const HaetaeParameters *parameters, HaetaeSignature *signature, const uint8_t *in);
