/* The natural logarithm with no branch, table or division, so that it takes constant time and loops over it vectorise.
 */
#pragma once

#include "common/cpu.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

/* Of a positive, normal number. The error is at most 2^-51 times the larger of 1 and the result's magnitude. */
CPU_INLINE double falcon_logarithm(double value)
{
    /* ln(1 + t) / t, interpolated at the 20 Chebyshev nodes of [sqrt(1/2) - 1, sqrt(2) - 1]; the highest power first.
     */
    static const double coefficients[] = {
        -0x1.c3db5c12260bbp-6, 0x1.fffaa361b60bcp-5, -0x1.1642da3cc5f51p-4, 0x1.ebb6aaf6d71fdp-5,
        -0x1.ef336ae4a379bp-5, 0x1.0f0764ea8b136p-4, -0x1.253ec870a7b88p-4, 0x1.3b50d6b02c5fap-4,
        -0x1.554e2a4105229p-4, 0x1.74596b236b83fp-4, -0x1.9999bbf58edd3p-4, 0x1.c71c917ffdd56p-4,
        -0x1.fffffffdcf830p-4, 0x1.249248d8cd789p-3, -0x1.555555543e0a4p-3, 0x1.9999999a4e877p-3,
        -0x1.00000000017a4p-2, 0x1.555555555501cp-2, -0x1.ffffffffffff2p-2, 0x1.0000000000000p+0,
    };
    const uint64_t one = 0x3ff0000000000000, root_of_half = 0x3fe6a09e667f3bcd, two_to_52 = 0x4330000000000000;

    /* value = 2^exponent (1 + t). */
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    uint64_t biased = (bits + one - root_of_half) >> 52, parts[2] = {bits + one - (biased << 52), two_to_52 | biased};
    double mantissa, exponent;
    memcpy(&mantissa, &parts[0], sizeof mantissa);
    memcpy(&exponent, &parts[1], sizeof exponent);
    exponent -= 0x1p52 + 1023;

    /* Horner's rule in the square, which halves the chain of dependent steps. */
    double t = mantissa - 1, square = t * t, odd = coefficients[0], even = coefficients[1];
#pragma GCC unroll 9
    for (size_t i = 2; i < sizeof coefficients / sizeof *coefficients; i += 2) {
        odd = odd * square + coefficients[i];
        even = even * square + coefficients[i + 1];
    }
    return exponent * M_LN2 + (even * t + odd * square);
}
