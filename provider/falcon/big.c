#include "falcon/big.h"

#include "falcon/fft.h"

#include <assert.h>

enum {
    /* A product whose bound has this many bits comes out of the floating-point transform exactly: bounds lie several
     * bits above real sizes, and the transform's error follows the root mean square. */
    FFT_PRODUCT_BITS = 54,
    FFT_MIN_DEGREE = 32,
};

static size_t word_count(const Big *value)
{
    return value->degree * big_digit_count(value->bits);
}

static void set_shape(Big *out, size_t degree, int bits)
{
    out->degree = degree;
    out->bits = bits;
    assert(word_count(out) <= BIG_MAX_WORDS);
}

void big_set_zero(Big *out, size_t degree, int bits)
{
    set_shape(out, degree, bits);
    memset(out->digits, 0, word_count(out) * sizeof *out->digits);
}

void big_resize(Big *value, int bits)
{
    size_t before = word_count(value);
    set_shape(value, value->degree, bits);
    for (size_t i = before; i < word_count(value); i++)
        value->digits[i] = 0;
}

void big_split(Big *even, Big *odd, const Big *value)
{
    set_shape(even, value->degree / 2, value->bits);
    set_shape(odd, value->degree / 2, value->bits);
    for (size_t i = 0, count = word_count(even); i < count; i++) {
        even->digits[i] = value->digits[2 * i];
        odd->digits[i] = value->digits[2 * i + 1];
    }
}

void big_merge(Big *value, const Big *even, const Big *odd)
{
    set_shape(value, 2 * even->degree, even->bits);
    for (size_t i = 0, count = word_count(even); i < count; i++) {
        value->digits[2 * i] = even->digits[i];
        value->digits[2 * i + 1] = odd->digits[i];
    }
}

/* This and the next may leave a digit of exactly 2^55, which does no harm. */
void big_negate(Big *value)
{
    for (size_t i = 0, count = word_count(value); i < count; i++)
        value->digits[i] = -value->digits[i];
}

void big_multiply_by_x(Big *value)
{
    for (int64_t *row = value->digits; row < value->digits + word_count(value); row += value->degree) {
        int64_t last = row[value->degree - 1];
        memmove(row + 1, row, (value->degree - 1) * sizeof *row);
        row[0] = -last;
    }
}

void big_approximate(double *out, const Big *value, size_t first_digit)
{
    size_t degree = value->degree;
    memset(out, 0, degree * sizeof *out);
    for (size_t digit = big_digit_count(value->bits); digit-- > first_digit;)
        for (size_t i = 0; i < degree; i++)
            out[i] = out[i] * (double)(INT64_C(1) << BIG_DIGIT_BITS) + (double)value->digits[digit * degree + i];
}

static void multiply_by_fft(Big *out, const Big *a, const Big *b)
{
    FALCON_ALIGNED double first[FALCON_MAX_DEGREE], second[FALCON_MAX_DEGREE];
    size_t degree = a->degree, count = degree / 2;
    big_approximate(first, a, 0);
    big_approximate(second, b, 0);
    falcon_fft(first, degree);
    falcon_fft(second, degree);
    for (size_t k = 0; k < count; k++)
        complex_store(first, count, k, complex_multiply(complex_load(first, count, k), complex_load(second, count, k)));
    falcon_inverse_fft(first, degree);
    for (size_t i = 0; i < degree; i++)
        out->digits[i] = falcon_round(first[i]);
}

/* Each row of b is laid out backwards and followed by its negative. Every coefficient of a product of rows is then a
 * plain scalar product with a run of that. */
CPU_INLINE void multiply_directly(Big *out, const Big *a, const Big *b, size_t degree)
{
    int64_t runs[BIG_MAX_WORDS];
    size_t a_count = big_digit_count(a->bits), b_count = big_digit_count(b->bits);
    size_t out_count = big_digit_count(out->bits);
    assert(2 * degree * b_count <= BIG_MAX_WORDS);
    for (size_t digit = 0; digit < b_count; digit++) {
        for (size_t i = 0; i < degree; i++) {
            int64_t value = b->digits[digit * degree + degree - 1 - i];
            runs[2 * digit * degree + i] = value;
            runs[2 * digit * degree + degree + i] = -value;
        }
    }
    for (size_t i = 0; i < degree; i++) {
        Wide sum = 0;
        for (size_t digit = 0; digit < out_count; digit++) {
            for (size_t from_a = digit < b_count ? 0 : digit - b_count + 1; from_a <= digit && from_a < a_count;
                 from_a++) {
                const int64_t *row = a->digits + from_a * degree;
                const int64_t *run = runs + 2 * (digit - from_a) * degree + degree - 1 - i;
#pragma GCC unroll 8
                for (size_t j = 0; j < degree; j++)
                    sum += (Wide)row[j] * run[j]; // NOLINT(clang-analyzer-core.UndefinedBinaryOperatorResult)
            }
            out->digits[digit * degree + i] = big_take_digit(&sum);
        }
    }
}

void big_multiply(Big *out, const Big *a, const Big *b)
{
    size_t degree = a->degree;
    set_shape(out, degree, a->bits + b->bits + __builtin_ctzll(degree));
    if (degree >= FFT_MIN_DEGREE && out->bits <= FFT_PRODUCT_BITS)
        multiply_by_fft(out, a, b);
    else if (degree == 1)
        multiply_directly(out, a, b, 1);
    else if (degree == 2)
        multiply_directly(out, a, b, 2);
    else if (degree == 4)
        multiply_directly(out, a, b, 4);
    else if (degree == 8)
        multiply_directly(out, a, b, 8);
    else
        multiply_directly(out, a, b, degree / 16 * 16);
}

void big_subtract_shifted(Big *value, const Big *term, int shift)
{
    size_t degree = value->degree, skipped = (size_t)shift / BIG_DIGIT_BITS;
    size_t value_count = big_digit_count(value->bits), term_count = big_digit_count(term->bits);
    int64_t factor = -(INT64_C(1) << shift % BIG_DIGIT_BITS);
    for (size_t i = 0; i < degree; i++) {
        Wide sum = 0;
        for (size_t digit = skipped; digit < value_count; digit++) {
            if (digit - skipped < term_count)
                sum += (Wide)term->digits[(digit - skipped) * degree + i] * factor;
            sum += value->digits[digit * degree + i];
            value->digits[digit * degree + i] = big_take_digit(&sum);
        }
    }
}
