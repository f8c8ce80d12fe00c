/* Encode_q and Decode_q (algorithms 6 and 7): a transformed polynomial as values of 12 bits, each leaf's terms
 * together. No branch or address depends on the values. */
#pragma once

#include "ntruplus/parameters.h"

#include <stdbool.h>

void ntruplus_write(const NtruplusParameters *parameters, uint8_t *out, const NtruplusPolynomial *f);

/* *canonical tells whether every value was below q, and is as secret as they are. */
void ntruplus_read(const NtruplusParameters *parameters, NtruplusPolynomial *f, const uint8_t *in, bool *canonical);
