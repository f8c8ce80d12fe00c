/* The test N(s) <= gamma^2 n that a secret must pass (section 3.1.2). */
#pragma once

#include "haetae/parameters.h"

/* Both take the polynomials of s1 and s2, with coefficients from -2 to 2. The test reveals only its answer. */
void haetae_find_norm(const HaetaeParameters *parameters, const HaetaePolynomial *secret, int64_t *norm);
bool haetae_is_short(const HaetaeParameters *parameters, const HaetaePolynomial *secret);
