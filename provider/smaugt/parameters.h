/* SMAUG-T's parameter sets (section 5.2). */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { SMAUGT_DEGREE = 256, SMAUGT_MAX_RANK = 4, SMAUGT_SEED_BYTES = 32, SMAUGT_SECRET_BITS = 2 };

typedef struct {
    size_t rank;             /* k */
    unsigned key_bits;       /* log q */
    unsigned vector_bits;    /* log p, of c1 */
    unsigned carrier_bits;   /* log p', of c2 */
    unsigned weight;         /* of each polynomial of s */
    unsigned ephemeral_bits; /* the random bits that make a coefficient of r */
    size_t message_bytes;    /* 32, or 16 for TiMER, which sends each bit twice */
} SmaugtParameters;

/* Coefficients modulo 2^16, which every modulus of the scheme divides. */
typedef struct {
    _Alignas(64) int16_t at[SMAUGT_DEGREE];
} SmaugtPolynomial;
