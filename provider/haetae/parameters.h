/* HAETAE's parameter sets (section 4.5). */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    HAETAE_DEGREE = 256,
    HAETAE_Q = 64513,
    HAETAE_MAX_ROWS = 4,
    HAETAE_MAX_COLUMNS = 7,
    HAETAE_MAX_LENGTH = HAETAE_MAX_ROWS + HAETAE_MAX_COLUMNS,
    HAETAE_SEED_BYTES = 32,
    HAETAE_LONG_SEED_BYTES = 64,
    HAETAE_CHALLENGE_BYTES = HAETAE_DEGREE / 8,
    HAETAE_FRACTION_BITS = 13, /* log N */
    HAETAE_STREAMS = 1 << 16,  /* a stream's number has two bytes */
    HAETAE_MAX_SYMBOLS = 33,
};

/* Coefficients around zero. */
typedef struct {
    _Alignas(64) int16_t at[HAETAE_DEGREE];
} HaetaePolynomial;

/* Coefficients modulo 2q, or with HAETAE_FRACTION_BITS bits after the point. */
typedef struct {
    _Alignas(64) int32_t at[HAETAE_DEGREE];
} HaetaeWide;

/* The distribution by which a part of the signature is compressed (section 5.2). It covers the values from -reach to
 * reach. */
typedef struct {
    int reach;
    int first_value;                          /* of the first symbol; the others count up from it, and wrap around */
    size_t base_bytes;                        /* a code's length is written as its excess over this */
    uint16_t frequencies[HAETAE_MAX_SYMBOLS]; /* out of 1024 */
} HaetaeAlphabet;

typedef struct {
    size_t index;              /* in haetae_sets */
    size_t rows;               /* k */
    size_t columns;            /* l */
    bool rounded;              /* d = 1: the public key drops a bit of b, and s2 absorbs it */
    unsigned challenge_weight; /* tau */
    unsigned alpha_bits;       /* log of the hint's alpha */
    double gamma;
    int64_t ball_radius; /* B N + sqrt(n m) / 2, to which a sample is scaled (figure 16) */
    /* The squares of B, B' and B'', rounded down. */
    int64_t ball_bound, signing_bound, verifying_bound;
    size_t signature_bytes;
    HaetaeAlphabet response, hint;
} HaetaeParameters;

enum { HAETAE_SET_2, HAETAE_SET_3, HAETAE_SET_5, HAETAE_SETS };
extern const HaetaeParameters haetae_sets[HAETAE_SETS];

/* The polynomials of a whole vector, such as y or z. The first `columns` are its first part. */
static inline size_t haetae_length(const HaetaeParameters *parameters)
{
    return parameters->columns + parameters->rows;
}
