/* Exact products in Z[x]/(x^256 + 1) of a polynomial with coefficients below 2^11 and a ternary one, through
 * number-theoretic transforms modulo two primes (section 3.4). Takes the same time for all values. */
#pragma once

#include "smaugt/parameters.h"

enum { SMAUGT_PRIMES = 2 };

typedef struct {
    SmaugtPolynomial modulo[SMAUGT_PRIMES];
} SmaugtSpectrum;

void smaugt_transform(SmaugtSpectrum *out, const SmaugtPolynomial *in);

/* The sum of wide[i * stride] * ternary[i] for i below count, which is at most SMAUGT_MAX_RANK. */
void smaugt_dot(SmaugtPolynomial *out, const SmaugtSpectrum *wide, size_t stride, const SmaugtSpectrum *ternary,
                size_t count);
