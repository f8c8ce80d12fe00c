/* The transform has constant geometry (Pease): every stage pairs element i with element i + n/2 and writes the pair to
 * 2i and 2i + 1. All stages are then the same loop over neighbouring elements, which suits vector units. Stage s needs
 * the root of index i mod 2^s. Products are Montgomery's, with R = 2^16. */
#include "falcon/ring.h"

#include "common/cpu.h"

#include <string.h>

enum {
    Q_INVERSE = -12287, /* modulo R */
    R_MOD_Q = 65536 % FALCON_Q,
    R_SQUARED = R_MOD_Q * R_MOD_Q % FALCON_Q,
    ROOT = 7, /* of order 2 * FALCON_MAX_DEGREE */
    BLOCK = 32,
};

/* Roots times R. A stage with fewer than BLOCK roots has them repeated to fill a block. */
static FALCON_ALIGNED int16_t forward_roots[FALCON_MAX_LOG_DEGREE][FALCON_MAX_DEGREE / 2];
static FALCON_ALIGNED int16_t inverse_roots[FALCON_MAX_LOG_DEGREE][FALCON_MAX_DEGREE / 2];

CPU_INLINE int16_t high_product(int16_t a, int16_t b)
{
    return (int16_t)(a * b >> 16);
}

/* a b / R, of magnitude at most |a b| / R + q/2. */
CPU_INLINE int16_t multiply(int16_t a, int16_t b)
{
    int16_t multiple = (int16_t)((int16_t)(a * b) * Q_INVERSE);
    return (int16_t)(high_product(a, b) - high_product(multiple, FALCON_Q));
}

/* To within a few units of [-q/2, q/2]. */
CPU_INLINE int16_t reduce(int16_t a)
{
    int16_t quotient = (int16_t)((int16_t)(high_product(a, (1 << 28) / FALCON_Q) + (1 << 11)) >> 12);
    return (int16_t)(a - quotient * FALCON_Q);
}

CPU_INLINE int16_t q_if_negative(int16_t a)
{
    return (int16_t)(a >> 15 & FALCON_Q);
}

CPU_INLINE int16_t centre(int16_t a)
{
    a = reduce(a);
    return (int16_t)(a + q_if_negative((int16_t)(FALCON_Q / 2 + a)) - q_if_negative((int16_t)(FALCON_Q / 2 - a)));
}

CPU_INLINE size_t period(unsigned stage)
{
    return 1U << stage > BLOCK ? 1U << stage : BLOCK;
}

__attribute__((constructor)) static void compute_roots(void)
{
    int16_t powers[FALCON_MAX_DEGREE] = {R_MOD_Q};
    for (size_t i = 1; i < FALCON_MAX_DEGREE; i++)
        powers[i] = centre(multiply(powers[i - 1], ROOT * R_MOD_Q % FALCON_Q));
    for (unsigned stage = 0; stage < FALCON_MAX_LOG_DEGREE; stage++) {
        for (size_t i = 0; i < period(stage); i++) {
            size_t index = 1U << stage | i % (1U << stage), reversed = 0;
            for (unsigned bit = 0; bit < FALCON_MAX_LOG_DEGREE; bit++)
                reversed = reversed << 1 | (index >> bit & 1);
            forward_roots[stage][i] = powers[reversed];
            inverse_roots[stage][i] = (int16_t)-powers[FALCON_MAX_DEGREE - reversed];
        }
    }
}

/* Leaves magnitudes below 1.3 q. */
CPU_INLINE void forward_block(int16_t *restrict pairs, const int16_t *low, const int16_t *high, const int16_t *roots)
{
    CPU_INDEPENDENT
    for (size_t i = 0; i < BLOCK; i++) {
        int16_t kept = reduce(low[i]), turned = multiply(high[i], roots[i]);
        pairs[2 * i] = (int16_t)(kept + turned);
        pairs[2 * i + 1] = (int16_t)(kept - turned);
    }
}

/* Takes and leaves magnitudes below q. */
CPU_INLINE void inverse_block(int16_t *restrict low, int16_t *restrict high, const int16_t *pairs, const int16_t *roots)
{
    CPU_INDEPENDENT
    for (size_t i = 0; i < BLOCK; i++) {
        low[i] = reduce((int16_t)(pairs[2 * i] + pairs[2 * i + 1]));
        high[i] = multiply((int16_t)(pairs[2 * i] - pairs[2 * i + 1]), roots[i]);
    }
}

/* Forward then inverse multiplies by the degree. */
CPU_INLINE void run_stages(int16_t *polynomial, unsigned log_degree, bool forward)
{
    FALCON_ALIGNED int16_t spare[FALCON_MAX_DEGREE];
    int16_t *in = polynomial, *out = spare;
    size_t half = (size_t)1 << (log_degree - 1);
    for (unsigned step = 0; step < log_degree; step++) {
        unsigned stage = forward ? step : log_degree - 1 - step;
        for (size_t i = 0; i < half; i += BLOCK) {
            size_t root = i & (period(stage) - 1);
            if (forward)
                forward_block(out + 2 * i, in + i, in + half + i, &forward_roots[stage][root]);
            else
                inverse_block(out + i, out + half + i, in + 2 * i, &inverse_roots[stage][root]);
        }
        int16_t *written = out;
        out = in;
        in = written;
    }
    if (in != polynomial)
        memcpy(polynomial, in, 2 * half * sizeof *in);
}

CPU_INLINE void transform(int16_t *polynomial, unsigned log_degree)
{
    run_stages(polynomial, log_degree, true);
}
CPU_KERNEL(falcon_ring_transform, transform, (int16_t * polynomial, unsigned log_degree), (polynomial, log_degree))

CPU_INLINE void multiply_each(int16_t *values, const int16_t *factors, size_t count)
{
    CPU_INDEPENDENT
    for (size_t i = 0; i < count; i++)
        values[i] = multiply(values[i], factors[i]);
}

CPU_INLINE void multiply_polynomial(int16_t *polynomial, const int16_t *transformed, unsigned log_degree)
{
    size_t degree = (size_t)1 << log_degree;
    falcon_ring_transform(polynomial, log_degree);
    multiply_each(polynomial, transformed, degree);
    run_stages(polynomial, log_degree, false);
    /* R^2 / degree: one R for the product above, one for the product below. */
    int16_t scale = (int16_t)((R_MOD_Q << (16 - log_degree)) % FALCON_Q);
    for (size_t i = 0; i < degree; i++)
        polynomial[i] = centre(multiply(polynomial[i], scale));
}
CPU_KERNEL(falcon_ring_multiply, multiply_polynomial,
           (int16_t * polynomial, const int16_t *transformed, unsigned log_degree),
           (polynomial, transformed, log_degree))

bool falcon_ring_divide(int16_t *quotient, const int16_t *numerator, const int16_t *denominator, unsigned log_degree)
{
    size_t degree = (size_t)1 << log_degree;
    FALCON_ALIGNED int16_t base[FALCON_MAX_DEGREE], inverse[FALCON_MAX_DEGREE];
    memcpy(base, denominator, degree * sizeof *base);
    falcon_ring_transform(base, log_degree);

    /* Fermat's inverse, the power q - 2, which leaves zero as it is. */
    for (size_t i = 0; i < degree; i++)
        inverse[i] = base[i] = multiply(base[i], R_SQUARED);
    for (int bit = FALCON_PUBLIC_BITS - 2; bit >= 0; bit--) {
        multiply_each(inverse, inverse, degree);
        if ((FALCON_Q - 2) >> bit & 1)
            multiply_each(inverse, base, degree);
    }
    int slack = 0;
    for (size_t i = 0; i < degree; i++) {
        inverse[i] = centre(multiply(inverse[i], 1));
        slack |= (uint16_t)inverse[i] - 1;
    }

    memcpy(quotient, numerator, degree * sizeof *quotient);
    falcon_ring_multiply(quotient, inverse, log_degree);
    for (size_t i = 0; i < degree; i++)
        quotient[i] = (int16_t)(quotient[i] + q_if_negative(quotient[i]));
    return slack >= 0;
}

CPU_INLINE void squared_norm(int64_t *norm, const int16_t *a, const int16_t *b, const int16_t *c, size_t degree)
{
    int64_t total = 0;
    for (size_t block = 0; block < degree; block += BLOCK) {
        /* BLOCK squares of q/2 fit 31 bits. */
        int32_t first = 0, second = 0;
        for (size_t i = block; i < block + BLOCK; i++) {
            int16_t difference = centre((int16_t)(a[i] - b[i]));
            first += difference * difference;
            second += c[i] * c[i];
        }
        total += (int64_t)first + second;
    }
    *norm = total;
}
CPU_KERNEL(falcon_ring_squared_norm, squared_norm,
           (int64_t * norm, const int16_t *a, const int16_t *b, const int16_t *c, size_t degree),
           (norm, a, b, c, degree))
