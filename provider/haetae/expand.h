/* The polynomials of a key that come from seeds (figure 13). */
#pragma once

#include "haetae/ring.h"

typedef struct {
    HaetaeSpectrum at[HAETAE_MAX_ROWS][HAETAE_MAX_COLUMNS];
} HaetaeMatrix;

/* expandA. A_gen goes into the columns after the first. For a rounded key, the first gets the coefficients of a_gen. */
void haetae_expand_matrix(const HaetaeParameters *parameters, HaetaeMatrix *matrix, const uint8_t *seed);

/* expandS: `count` uniformly ternary polynomials, from the streams `first` and up of a long seed. */
void haetae_expand_ternary(HaetaePolynomial *out, size_t count, const uint8_t *seed, unsigned first);
