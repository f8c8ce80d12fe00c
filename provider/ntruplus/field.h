/* Arithmetic modulo q in 16 bits, written so that the compiler makes one vector instruction of each step. */
#pragma once

#include "common/cpu.h"
#include "ntruplus/parameters.h"

enum {
    FIELD_Q_INVERSE = 12929, /* modulo 2^16 */
    FIELD_R = -147,          /* 2^16 modulo q: the Montgomery form of x is xR */
    FIELD_R_SQUARED = 867,
    FIELD_RECIPROCAL = 19412, /* 2^26 / q */
};
_Static_assert((NTRUPLUS_Q * FIELD_Q_INVERSE) % 65536 == 1 && (65536 - FIELD_R) % NTRUPLUS_Q == 0 &&
                   FIELD_R * FIELD_R % NTRUPLUS_Q == FIELD_R_SQUARED,
               "the Montgomery constants follow from q");

/* A short loop that is to become vector code. Unrolled first, it would stay scalar. */
#define FIELD_LANES _Pragma("GCC unroll 1") CPU_INDEPENDENT

CPU_INLINE int16_t field_high(int16_t a, int16_t b)
{
    return (int16_t)(a * b >> 16);
}

/* ab/R, of magnitude at most |ab|/2^16 + q/2: below 3q/4 for any a where |b| is at most q/2. */
CPU_INLINE int16_t field_multiply(int16_t a, int16_t b)
{
    int16_t quotient = (int16_t)(a * (int16_t)(b * FIELD_Q_INVERSE));
    return (int16_t)(field_high(a, b) - field_high(quotient, NTRUPLUS_Q));
}

/* At most (q + 1)/2 in magnitude, and the centred representative itself where |a| is below 4q. */
CPU_INLINE int16_t field_reduce(int16_t a)
{
    int16_t quotient = (int16_t)((int16_t)(field_high(a, FIELD_RECIPROCAL) + 512) >> 10);
    return (int16_t)(a - quotient * NTRUPLUS_Q);
}

/* From 0 to q - 1. */
CPU_INLINE int16_t field_canonical(int16_t a)
{
    int16_t centred = field_reduce(a);
    return (int16_t)(centred + (centred >> 15 & NTRUPLUS_Q));
}
