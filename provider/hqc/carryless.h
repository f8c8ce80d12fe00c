/* Products of long polynomials over GF(2), for x86-64 from the AVX2 level on. */
#pragma once

#include "hqc/parameters.h"

/* Factors of 2 to HQC_MAX_BLOCKS blocks give a product of twice as many. All lie on 64-byte boundaries, and apart. */
void hqc_carryless_multiply(uint64_t *product, const uint64_t *a, const uint64_t *b, size_t blocks);
