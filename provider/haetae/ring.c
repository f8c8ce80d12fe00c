/* q just fits 16 bits, so values stay fully reduced and a vector holds twice as many as with lazy 32-bit arithmetic.
 * The transforms have Pease's constant geometry, which compilers turn into vectors of any width: every layer pairs
 * entry i with entry i + 128 and leaves the results at 2i and 2i + 1. */
#include "haetae/ring.h"

enum { LAYERS = 8, HALF = HAETAE_DEGREE / 2, ROOT = 426, Q_INVERSE = 1025 /* modulo 2^16 */ };

typedef struct {
    _Alignas(64) uint16_t at[LAYERS][HALF];
} Roots;

/* In Montgomery's form. Constant once the library is loaded. */
static Roots forward_roots, backward_roots;

static uint16_t to_montgomery(uint32_t value)
{
    return (value << 16) % HAETAE_Q;
}

__attribute__((constructor)) static void compute_roots(void)
{
    uint16_t powers[HAETAE_DEGREE + 1] = {to_montgomery(1)};
    for (size_t i = 1; i <= HAETAE_DEGREE; i++)
        powers[i] = powers[i - 1] * ROOT % HAETAE_Q;
    for (unsigned layer = 0; layer < LAYERS; layer++) {
        for (unsigned i = 0; i < HALF; i++) {
            unsigned exponent = HALF >> layer;
            for (unsigned bit = 0; bit < layer; bit++)
                exponent |= (i >> bit & 1) * (HALF >> bit);
            forward_roots.at[layer][i] = powers[exponent];
            backward_roots.at[layer][i] = HAETAE_Q - powers[HAETAE_DEGREE - exponent];
        }
    }
}

/* b may also be q itself. */
CPU_INLINE uint16_t subtract(uint16_t a, uint16_t b)
{
    return (uint16_t)(a - b + (HAETAE_Q & -(a < b)));
}

CPU_INLINE uint16_t add(uint16_t a, uint16_t b)
{
    return subtract(a, (uint16_t)(HAETAE_Q - b));
}

CPU_INLINE uint16_t high_half(uint16_t a, uint16_t b)
{
    return (uint16_t)((uint32_t)a * b >> 16);
}

/* a * b / 2^16, by Montgomery's reduction. */
CPU_INLINE uint16_t multiply(uint16_t a, uint16_t b)
{
    uint16_t quotient = (uint16_t)((uint32_t)a * b * Q_INVERSE);
    return subtract(high_half(a, b), high_half(quotient, HAETAE_Q));
}

CPU_INLINE void forward_layer(uint16_t *restrict out, const uint16_t *restrict in, const uint16_t *roots)
{
    for (size_t i = 0; i < HALF; i++) {
        uint16_t product = multiply(in[i + HALF], roots[i]);
        out[2 * i] = add(in[i], product);
        out[2 * i + 1] = subtract(in[i], product);
    }
}

CPU_INLINE void backward_layer(uint16_t *restrict out, const uint16_t *restrict in, const uint16_t *roots)
{
    for (size_t i = 0; i < HALF; i++) {
        out[i] = add(in[2 * i], in[2 * i + 1]);
        out[i + HALF] = multiply(subtract(in[2 * i], in[2 * i + 1]), roots[i]);
    }
}

CPU_INLINE void transform(HaetaeSpectrum *restrict out, const HaetaePolynomial *restrict in)
{
    HaetaeSpectrum other;
    for (size_t i = 0; i < HAETAE_DEGREE; i++)
        out->at[i] = (uint16_t)(in->at[i] + (HAETAE_Q & in->at[i] >> 15));
    for (size_t layer = 0; layer < LAYERS; layer += 2) {
        forward_layer(other.at, out->at, forward_roots.at[layer]);
        forward_layer(out->at, other.at, forward_roots.at[layer + 1]);
    }
}
CPU_KERNEL_WIDE(haetae_transform, transform, (HaetaeSpectrum * out, const HaetaePolynomial *in), (out, in))

CPU_INLINE void dot(HaetaePolynomial *restrict out, const HaetaeSpectrum *a, const HaetaeSpectrum *b, size_t count)
{
    HaetaeSpectrum sum, other;
    for (size_t i = 0; i < HAETAE_DEGREE; i++)
        sum.at[i] = multiply(a->at[i], b->at[i]);
    for (size_t term = 1; term < count; term++) {
        for (size_t i = 0; i < HAETAE_DEGREE; i++)
            sum.at[i] = add(sum.at[i], multiply(a[term].at[i], b[term].at[i]));
    }
    for (size_t layer = LAYERS; layer > 0; layer -= 2) {
        backward_layer(other.at, sum.at, backward_roots.at[layer - 1]);
        backward_layer(sum.at, other.at, backward_roots.at[layer - 2]);
    }
    /* Undoes the 2^-16 of the products and the 256 of the layers. */
    uint16_t scale = to_montgomery((1 << 16) / HAETAE_DEGREE);
    for (size_t i = 0; i < HAETAE_DEGREE; i++) {
        uint16_t value = multiply(sum.at[i], scale);
        out->at[i] = (int16_t)(value - (HAETAE_Q & -(value > HAETAE_Q / 2)));
    }
}
CPU_KERNEL_WIDE(haetae_dot, dot,
                (HaetaePolynomial * out, const HaetaeSpectrum *a, const HaetaeSpectrum *b, size_t count),
                (out, a, b, count))
