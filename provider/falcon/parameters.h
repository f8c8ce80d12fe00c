/* The parameter sets of table 3.3. A polynomial is an array of `degree` coefficients, taken modulo x^degree + 1. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    FALCON_Q = 12289,
    FALCON_MAX_LOG_DEGREE = 10,
    FALCON_MAX_DEGREE = 1 << FALCON_MAX_LOG_DEGREE,
    FALCON_NONCE_BYTES = 40,
    FALCON_PUBLIC_BITS = 14, /* of a coefficient of h */
    FALCON_BIG_F_BITS = 8,   /* of a coefficient of F */
};

/* Equation 2.11, squared: the bound on the Gram-Schmidt vectors of a secret basis. */
#define FALCON_MAX_SQUARED_LENGTH (1.17 * 1.17 * FALCON_Q)

#define FALCON_ALIGNED _Alignas(64)

typedef struct {
    unsigned log_degree;
    size_t degree;
    unsigned small_bits; /* of a coefficient of f or g */
    double sigma;
    double sigma_min;
    int64_t max_squared_norm;
    size_t padded_bytes; /* sbytelen */
} FalconParameters;

/* The polynomials that a secret key stores. */
typedef struct {
    FALCON_ALIGNED int16_t f[FALCON_MAX_DEGREE];
    int16_t g[FALCON_MAX_DEGREE];
    int16_t big_f[FALCON_MAX_DEGREE];
} FalconTrapdoor;
