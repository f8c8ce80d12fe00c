/* Polynomials of 256 coefficients as strings of bits, the least significant first (bits.h has the other order). A width
 * is 1 to 16. No branch or address depends on the values. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { PACKING_COUNT = 256 };

static inline size_t packing_bytes(unsigned width)
{
    return PACKING_COUNT / 8 * width;
}

/* Writes the low `width` bits of each value. */
void packing_write(uint8_t *out, const int16_t *values, unsigned width);
/* Fills the bits above `width` with zeros. */
void packing_read(int16_t *values, const uint8_t *in, unsigned width);
