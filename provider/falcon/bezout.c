/* The extended greatest common divisor by the division steps of Bernstein and Yang ("Fast constant-time gcd computation
 * and modular inversion"). A digit's worth of steps depends on the low digits alone, and is applied as one matrix. */
#include "falcon/bezout.h"

#include "common/secret.h"

#include <assert.h>

enum { MAX_DIGITS = (FALCON_BEZOUT_MAX_BITS + FALCON_BEZOUT_EXTRA_BITS + 1) / BIG_DIGIT_BITS + 1 };

typedef int64_t Integer[MAX_DIGITS];

/* Row r gives 2^56 times the new value r from the two old ones. The magnitudes in a row add up to at most 2^56. */
typedef struct {
    int64_t row[2][2];
} Matrix;

static Matrix run_steps(int64_t *delta, uint64_t odd, uint64_t other)
{
    uint64_t first[3] = {odd, 1, 0}, second[3] = {other, 0, 1};
    for (int step = 0; step < BIG_DIGIT_BITS; step++) {
        uint64_t add = secret_mask(second[0] & 1), swap = add & secret_mask((uint64_t)(-*delta) >> 63);
        *delta = 1 + secret_select((int64_t)swap, -*delta, *delta);
        for (int i = 0; i < 3; i++) {
            second[i] += ((first[i] ^ swap) - swap) & add;
            first[i] += second[i] & swap;
        }
        second[0] >>= 1;
        first[1] <<= 1;
        first[2] <<= 1;
    }
    return (Matrix){{{(int64_t)first[1], (int64_t)first[2]}, {(int64_t)second[1], (int64_t)second[2]}}};
}

/* pair = (matrix pair + multiples modulus) / 2^56, which the caller knows to be exact. modulus may be NULL. */
CPU_INLINE void apply(Integer pair[2], const Matrix *matrix, const int64_t multiples[2], const int64_t *modulus,
                      size_t count)
{
    Wide sums[2] = {0};
    for (size_t digit = 0; digit < count; digit++) {
        int64_t first = pair[0][digit], second = pair[1][digit];
        for (int r = 0; r < 2; r++) {
            sums[r] += (Wide)matrix->row[r][0] * first + (Wide)matrix->row[r][1] * second;
            if (modulus)
                sums[r] += (Wide)multiples[r] * modulus[digit];
            int64_t taken = big_take_digit(&sums[r]);
            if (digit > 0)
                pair[r][digit - 1] = taken;
        }
    }
    for (int r = 0; r < 2; r++)
        pair[r][count - 1] = big_take_digit(&sums[r]);
}

/* Modulo 2^64, by Newton's method: an odd number is its own inverse to three bits. */
static uint64_t invert(uint64_t odd)
{
    uint64_t inverse = odd;
    for (int round = 0; round < 5; round++)
        inverse *= 2 - odd * inverse;
    return inverse;
}

/* Finds u a - v b = +-gcd(a, b) for an odd a, and gives that in values[0]. Both values keep this form throughout, with
 * their own u and v. Adding m b to u and m a to v changes nothing, and one m makes both divisible by 2^56. Each round
 * adds at most a/2 to v and b/2 to u, so they end up less than 8 bits longer. */
static void extend(Integer values[2], Integer u[2], Integer v[2], const int64_t *a, const int64_t *b, int bits,
                   size_t count)
{
    uint64_t inverse = invert(a[0]);
    int64_t delta = 1;
    u[0][0] = 1;
    v[1][0] = -1;
    /* Their theorem 11.2 bounds the number of steps. */
    for (int steps = 0; steps < (49 * bits + 80) / 17; steps += BIG_DIGIT_BITS) {
        Matrix matrix = run_steps(&delta, values[0][0], values[1][0]);
        int64_t multiples[2];
        for (int r = 0; r < 2; r++)
            multiples[r] =
                big_low_digit(-inverse * ((uint64_t)matrix.row[r][0] * v[0][0] + (uint64_t)matrix.row[r][1] * v[1][0]));
        apply(values, &matrix, NULL, NULL, count);
        apply(u, &matrix, multiples, b, count);
        apply(v, &matrix, multiples, a, count);
    }
}

bool falcon_bezout(Big *big_f, Big *big_g, const Big *f, const Big *g)
{
    assert(f->bits <= FALCON_BEZOUT_MAX_BITS);
    int bits = f->bits + FALCON_BEZOUT_EXTRA_BITS;
    size_t count = big_digit_count(bits);
    Integer a = {0}, b = {0}, values[2] = {0}, u[2] = {0}, v[2] = {0};
    int64_t swap = secret_mask(~f->digits[0] & 1);
    for (size_t digit = 0; digit < big_digit_count(f->bits); digit++) {
        values[0][digit] = a[digit] = secret_select(swap, g->digits[digit], f->digits[digit]);
        values[1][digit] = b[digit] = secret_select(swap, f->digits[digit], g->digits[digit]);
    }
    extend(values, u, v, a, b, f->bits, count);

    int64_t sign = values[0][0] >> 63 | 1, excess = values[0][0] ^ sign;
    for (size_t digit = 1; digit < count; digit++)
        excess |= values[0][digit];
    if (!secret_reveal(excess == 0))
        return false;

    int64_t factor = secret_select(swap, -sign, sign) * FALCON_Q;
    Wide sum_f = 0, sum_g = 0;
    big_set_zero(big_f, 1, bits);
    big_set_zero(big_g, 1, bits);
    for (size_t digit = 0; digit < count; digit++) {
        sum_f += (Wide)factor * secret_select(swap, u[0][digit], v[0][digit]);
        sum_g += (Wide)factor * secret_select(swap, v[0][digit], u[0][digit]);
        big_f->digits[digit] = big_take_digit(&sum_f);
        big_g->digits[digit] = big_take_digit(&sum_g);
    }
    return true;
}
