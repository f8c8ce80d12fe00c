/* Real polynomials as their values at the roots of x^n + 1 (sections 3.5 and 3.6), in constant time.
 *
 * Of each conjugate pair of roots one is kept: value k, for k < n/2, belongs to exp(i pi (4k + 1) / n). In this order a
 * root's negative stands n/4 further on, and its square at the same index for degree n/2, so splitting and merging work
 * in place on neighbouring elements. The n/2 real parts come first, then the imaginary parts. */
#pragma once

#include "common/cpu.h"
#include "falcon/parameters.h"

#include <string.h>

/* Keys and signatures depend on each operation being rounded as IEEE 754 says. */
#if defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__) || defined(__RECIPROCAL_MATH__) || __FINITE_MATH_ONLY__
#error "Falcon computes wrong results under -ffast-math, -Ofast and their parts. Build without them."
#endif

typedef struct {
    double real, imaginary;
} Complex;

/* Root k of degree 4m, for k < m, is at index m + k. Constant once the library is loaded. */
extern double falcon_roots[FALCON_MAX_DEGREE] __attribute__((visibility("hidden")));

/* In place, for a degree of at least 2. */
void falcon_fft(double *polynomial, size_t degree);
void falcon_inverse_fft(double *polynomial, size_t degree);
void falcon_fft_of_integers(double *values, const int16_t *polynomial, size_t degree);

/* count is the distance from a real part to its imaginary part. */
CPU_INLINE Complex complex_load(const double *values, size_t count, size_t index)
{
    return (Complex){values[index], values[count + index]};
}

CPU_INLINE void complex_store(double *values, size_t count, size_t index, Complex value)
{
    values[index] = value.real;
    values[count + index] = value.imaginary;
}

CPU_INLINE Complex complex_add(Complex a, Complex b)
{
    return (Complex){a.real + b.real, a.imaginary + b.imaginary};
}

CPU_INLINE Complex complex_subtract(Complex a, Complex b)
{
    return (Complex){a.real - b.real, a.imaginary - b.imaginary};
}

CPU_INLINE Complex complex_scale(Complex a, double factor)
{
    return (Complex){a.real * factor, a.imaginary * factor};
}

CPU_INLINE Complex complex_multiply(Complex a, Complex b)
{
    return (Complex){a.real * b.real - a.imaginary * b.imaginary, a.real * b.imaginary + a.imaginary * b.real};
}

/* a times the conjugate of b. */
CPU_INLINE Complex complex_multiply_adjoint(Complex a, Complex b)
{
    return (Complex){a.real * b.real + a.imaginary * b.imaginary, a.imaginary * b.real - a.real * b.imaginary};
}

CPU_INLINE double complex_norm(Complex a)
{
    return a.real * a.real + a.imaginary * a.imaginary;
}

CPU_INLINE Complex falcon_root(size_t index)
{
    return complex_load(falcon_roots, FALCON_MAX_DEGREE / 2, index);
}

/* Adding this to a number below 2^51 rounds it to an integer, which then stands in the low bits of the sum. Unlike a
 * conversion or libm, that has neither a branch nor undefined cases. */
#define FALCON_ROUNDER 0x1.8p52

/* The nearest integer; for a magnitude of 2^51 or more, or no number at all, some integer of at most 2^51. */
CPU_INLINE int64_t falcon_round(double value)
{
    uint64_t bits;
    value += FALCON_ROUNDER;
    memcpy(&bits, &value, sizeof bits);
    return (int64_t)(bits & ((UINT64_C(1) << 52) - 1)) - (INT64_C(1) << 51);
}
