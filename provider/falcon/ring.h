/* Polynomials modulo q, through the number-theoretic transform, in constant time. Any 16-bit value may stand for a
 * coefficient that goes in. The degree is at least 64. */
#pragma once

#include "falcon/parameters.h"
#include "scheme.h"

/* Prepares a factor for falcon_ring_multiply. */
void falcon_ring_transform(int16_t *polynomial, unsigned log_degree);

/* Multiplies in place. The product's coefficients are in [-q/2, q/2]. */
void falcon_ring_multiply(int16_t *polynomial, const int16_t *transformed, unsigned log_degree);

/* The quotient's coefficients are in [0, q). False if the denominator has no inverse; the answer is still secret. */
MUST_USE bool falcon_ring_divide(int16_t *quotient, const int16_t *numerator, const int16_t *denominator,
                                 unsigned log_degree);

/* The squared length of (a - b, c), with a - b reduced to [-q/2, q/2]; a - b must fit 16 bits, and |c| is below q/2. */
void falcon_ring_squared_norm(int64_t *norm, const int16_t *a, const int16_t *b, const int16_t *c, size_t degree);
