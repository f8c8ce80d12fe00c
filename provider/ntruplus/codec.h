/* Between bytes and polynomials (section 6.1). Each verdict is as secret as the input, and nothing branches on it. */
#pragma once

#include "ntruplus/parameters.h"

#include <stdbool.h>

/* Encode_q and Decode_q, of a transformed polynomial. *canonical tells whether every value was below q. */
void ntruplus_write(const NtruplusParameters *parameters, uint8_t *out, const NtruplusPolynomial *f);
void ntruplus_read(const NtruplusParameters *parameters, NtruplusPolynomial *f, const uint8_t *in, bool *canonical);

/* scale times CBD_1 of n/4 bytes. */
void ntruplus_sample(const NtruplusParameters *parameters, NtruplusPolynomial *f, const uint8_t *bytes, int16_t scale);

/* From centred coefficients to -1, 0 and 1. */
void ntruplus_modulo_3(const NtruplusParameters *parameters, NtruplusPolynomial *f);

/* Algorithm 5, Decode: the n/8 bytes of message that a pad of n/4 bytes hides in f. */
void ntruplus_unpad(const NtruplusParameters *parameters, uint8_t *message, const NtruplusPolynomial *f,
                    const uint8_t *pad, bool *valid);
