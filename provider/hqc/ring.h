/* Arithmetic in GF(2)[x]/(x^n - 1). One factor of each product in HQC is sparse, and secret: no branch or address
 * depends on its positions. */
#pragma once

#include "hqc/parameters.h"

#include <stdbool.h>

/* A sparse polynomial made ready to multiply by: the portable code uses one form, the vector code the other. */
typedef struct {
    HqcDense dense;
    HqcSparse sparse;
} HqcFactor;

/* Clears the bits from n to the end of their block. */
void hqc_ring_trim(const HqcParameters *parameters, HqcDense *f);

/* Drops any bits from n on, and then gives false. */
bool hqc_ring_read(const HqcParameters *parameters, HqcDense *out, const uint8_t *bytes);

void hqc_ring_expand(const HqcParameters *parameters, HqcDense *out, const HqcSparse *sparse);

/* sum += f * factor. */
void hqc_ring_add_product(const HqcParameters *parameters, HqcDense *sum, const HqcDense *f, const HqcFactor *factor);
