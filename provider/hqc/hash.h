/* The five uses of Keccak, told apart by a byte after their input. */
#pragma once

#include "common/keccak.h"

typedef enum { HQC_XOF, HQC_G, HQC_H, HQC_I, HQC_J } HqcFunction;

typedef struct {
    const uint8_t *bytes;
    size_t size;
} HqcInput;

/* Leaves the sponge ready to be squeezed. */
void hqc_xof_start(Keccak *xof, const uint8_t *seed);

/* Of the inputs one after another. H and J give 32 bytes, G and I 64. */
void hqc_hash(HqcFunction function, uint8_t *digest, const HqcInput *inputs, size_t count);
