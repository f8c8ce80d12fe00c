/* Products in Z_q[x]/(x^256 + 1). Takes the same time for all values. */
#pragma once

#include "common/cpu.h"
#include "haetae/parameters.h"

/* Entry i is the value at 426^(2 * reverse(i) + 1), from 0 to q - 1, where reverse mirrors eight bits. */
typedef struct {
    _Alignas(64) uint16_t at[HAETAE_DEGREE];
} HaetaeSpectrum;

void haetae_transform(HaetaeSpectrum *out, const HaetaePolynomial *in);

/* The sum of `count` products, at least one, with coefficients from -(q - 1) / 2 to (q - 1) / 2. */
void haetae_dot(HaetaePolynomial *out, const HaetaeSpectrum *a, const HaetaeSpectrum *b, size_t count);

/* From 0 to modulus - 1, for a value that lies at most one modulus outside that range. */
CPU_INLINE int32_t haetae_wrap(int32_t value, int32_t modulus)
{
    value += (modulus & value >> 31) - modulus;
    return value + (modulus & value >> 31);
}

/* The same modulo q, but around zero. */
CPU_INLINE int16_t haetae_centre(int32_t value)
{
    return (int16_t)(haetae_wrap(value + HAETAE_Q / 2, HAETAE_Q) - HAETAE_Q / 2);
}
