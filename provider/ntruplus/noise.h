/* Polynomials with coefficients -1, 0 and 1 (section 6.1). No branch or address depends on them. */
#pragma once

#include "ntruplus/parameters.h"

#include <stdbool.h>

/* scale times CBD_1 of n/4 bytes. */
void ntruplus_sample(const NtruplusParameters *parameters, NtruplusPolynomial *f, const uint8_t *bytes, int16_t scale);

/* From centred coefficients to -1, 0 and 1. */
void ntruplus_modulo_3(const NtruplusParameters *parameters, NtruplusPolynomial *f);

/* Algorithm 5, Decode: the n/8 bytes of message that a pad of n/4 bytes hides in f. *valid is secret. */
void ntruplus_unpad(const NtruplusParameters *parameters, uint8_t *message, const NtruplusPolynomial *f,
                    const uint8_t *pad, bool *valid);
