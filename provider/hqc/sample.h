/* Polynomials from the output of the XOF. */
#pragma once

#include "common/keccak.h"
#include "hqc/parameters.h"

/* h, from its public seed. */
void hqc_sample_uniform(const HqcParameters *parameters, HqcDense *out, const uint8_t *seed);

/* x or y: exactly uniform, by rejection. The time shows which candidates were discarded, but nothing of those kept. */
void hqc_sample_key(const HqcParameters *parameters, HqcSparse *out, Keccak *xof);

/* r1, r2 or e: nearly uniform, in constant time, because decapsulation repeats it from the decrypted message. */
void hqc_sample_noise(const HqcParameters *parameters, HqcSparse *out, Keccak *xof);
