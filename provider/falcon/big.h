/* Polynomials with large coefficients, for solving the NTRU equation. Sizes are public, and are the only cause of a
 * branch in these functions. A coefficient that outgrows its bound wraps around.
 *
 * Coefficients are written in base 2^56 with digits in [-2^55, 2^55). There is then no sign to handle, a small number's
 * high digits are zero, and 128 bits hold thousands of products of digits. */
#pragma once

#include "common/cpu.h"
#include "falcon/parameters.h"

enum { BIG_DIGIT_BITS = 56, BIG_MAX_WORDS = 2 * FALCON_MAX_DEGREE };

typedef __int128 Wide;

/* Digit d of coefficient i is digits[d * degree + i]. */
typedef struct {
    size_t degree;
    int bits; /* magnitudes are below 2^bits */
    FALCON_ALIGNED int64_t digits[BIG_MAX_WORDS];
} Big;

CPU_INLINE size_t big_digit_count(int bits)
{
    return (size_t)(bits + 1) / BIG_DIGIT_BITS + 1;
}

CPU_INLINE int64_t big_low_digit(uint64_t value)
{
    return (int64_t)(value << (64 - BIG_DIGIT_BITS)) >> (64 - BIG_DIGIT_BITS);
}

/* Takes the low digit out of a sum, which becomes the carry. */
CPU_INLINE int64_t big_take_digit(Wide *sum)
{
    int64_t digit = big_low_digit((uint64_t)*sum);
    *sum = (*sum - digit) >> BIG_DIGIT_BITS;
    return digit;
}

void big_set_zero(Big *out, size_t degree, int bits);
/* Changes the bound, and with it the number of digits. */
void big_resize(Big *value, int bits);

/* value(x) = even(x^2) + x odd(x^2), and back. */
void big_split(Big *even, Big *odd, const Big *value);
void big_merge(Big *value, const Big *even, const Big *odd);

void big_negate(Big *value);
void big_multiply_by_x(Big *value);
/* out is neither factor. */
void big_multiply(Big *out, const Big *a, const Big *b);
/* value -= term 2^shift. */
void big_subtract_shifted(Big *value, const Big *term, int shift);

/* The coefficients divided by 2^(56 first_digit), from that digit and those above it. */
void big_approximate(double *out, const Big *value, size_t first_digit);
