/* The portable and AVX-512 transforms have Pease's constant geometry: every layer pairs entry i with entry i + 128 and
 * leaves the results at 2i and 2i + 1. That is one plain loop, which compilers turn into vectors. */
#include "smaugt/ring.h"

#include "common/cpu.h"
#include "smaugt/roots.h"

/* Constant once the library is loaded. */
static Roots tables;

static unsigned block_of(unsigned layer, unsigned butterfly)
{
    return butterfly % (1U << layer);
}

__attribute__((constructor)) static void compute_tables(void)
{
    smaugt_compute_roots(&tables, block_of);
}

CPU_INLINE int16_t high_half(int16_t a, int16_t b)
{
    return (int16_t)(a * b >> 16);
}

CPU_INLINE int16_t multiply(int16_t a, Factor factor, Prime prime)
{
    return (int16_t)(high_half(a, factor.plain) - high_half((int16_t)(a * factor.twisted), prime.value));
}

/* Barrett's reduction, to at most 0.51. */
CPU_INLINE int16_t reduce(int16_t a, Prime prime)
{
    int16_t quotient = high_half(a, (int16_t)(((1 << 26) + prime.value / 2) / prime.value));
    quotient = (int16_t)((int16_t)(quotient + (1 << 9)) >> 10);
    return (int16_t)(a - quotient * prime.value);
}

CPU_INLINE void forward_layer(int16_t *restrict out, const int16_t *restrict in, size_t p, int layer, bool reducing)
{
    const Layer *roots = &tables.forward[p][layer];
    for (size_t i = 0; i < HALF; i++) {
        int16_t low = reducing ? reduce(in[i], primes[p]) : in[i];
        int16_t high = multiply(in[i + HALF], (Factor){roots->plain[i], roots->twisted[i]}, primes[p]);
        out[2 * i] = (int16_t)(low + high);
        out[2 * i + 1] = (int16_t)(low - high);
    }
}

CPU_INLINE void backward_layer(int16_t *restrict out, const int16_t *restrict in, size_t p, int layer, bool reducing)
{
    const Layer *roots = &tables.backward[p][layer];
    for (size_t i = 0; i < HALF; i++) {
        int16_t sum = (int16_t)(in[2 * i] + in[2 * i + 1]), difference = (int16_t)(in[2 * i] - in[2 * i + 1]);
        out[i] = reducing ? reduce(sum, primes[p]) : sum;
        out[i + HALF] = multiply(difference, (Factor){roots->plain[i], roots->twisted[i]}, primes[p]);
    }
}

/* From 0.2, the layers reach 0.72, 1.28, 1.89, 2.55, 1.22, 1.82, 2.47 and 1.22. */
CPU_INLINE void transform_modulo(int16_t *out, const int16_t *in, size_t p)
{
    SmaugtPolynomial other;
#pragma GCC unroll 4
    for (int layer = 0; layer < LAYERS; layer += 2) {
        forward_layer(other.at, layer == 0 ? in : out, p, layer, layer == 4);
        forward_layer(out, other.at, p, layer + 1, layer == 6);
    }
}

CPU_INLINE void transform(SmaugtSpectrum *out, const SmaugtPolynomial *in)
{
    transform_modulo(out->modulo[0].at, in->at, 0);
    transform_modulo(out->modulo[1].at, in->at, 1);
}
CPU_VARIANT(transform_portable, , transform, (SmaugtSpectrum * out, const SmaugtPolynomial *in), (out, in))
CPU_VARIANT(transform_avx512, CPU_AVX512, transform, (SmaugtSpectrum * out, const SmaugtPolynomial *in), (out, in))

void smaugt_transform(SmaugtSpectrum *out, const SmaugtPolynomial *in)
{
    CPU_CHOOSE_WIDE(transform_portable, smaugt_transform_avx2, transform_avx512)(out, in);
}

/* Four products add up to at most 2.98. Each pair of layers then starts from at most 0.75, and its sums reach 3. */
CPU_INLINE void dot_modulo(SmaugtPolynomial *restrict sum, const SmaugtSpectrum *wide, size_t stride,
                           const SmaugtSpectrum *ternary, size_t count, size_t p)
{
    SmaugtPolynomial other = {0};
    for (size_t term = 0; term < count; term++) {
        const int16_t *a = wide[term * stride].modulo[p].at, *b = ternary[term].modulo[p].at;
        for (size_t i = 0; i < SMAUGT_DEGREE; i++) {
            int16_t product = multiply(a[i], (Factor){b[i], (int16_t)(b[i] * primes[p].inverse)}, primes[p]);
            other.at[i] = (int16_t)(other.at[i] + product);
        }
    }
    for (size_t i = 0; i < SMAUGT_DEGREE; i++)
        sum->at[i] = reduce(other.at[i], primes[p]);
    for (int layer = LAYERS - 1; layer > 0; layer -= 2) {
        backward_layer(other.at, sum->at, p, layer, false);
        backward_layer(sum->at, other.at, p, layer - 1, true);
    }
}

/* The true result is below 2^21, so it is the first residue plus a small multiple of the first prime. */
CPU_INLINE void dot(SmaugtPolynomial *restrict out, const SmaugtSpectrum *wide, size_t stride,
                    const SmaugtSpectrum *ternary, size_t count)
{
    SmaugtSpectrum sum;
    dot_modulo(&sum.modulo[0], wide, stride, ternary, count, 0);
    dot_modulo(&sum.modulo[1], wide, stride, ternary, count, 1);
    for (size_t i = 0; i < SMAUGT_DEGREE; i++) {
        int16_t first = multiply(sum.modulo[0].at[i], tables.scale[0], primes[0]);
        int16_t second = multiply(sum.modulo[1].at[i], tables.scale[1], primes[1]);
        int16_t multiple = multiply((int16_t)(second - first), tables.first_prime_inverse, primes[1]);
        out->at[i] = (int16_t)(first + multiple * primes[0].value);
    }
}

#define DOT_VARIANT(name, target)                                                                                      \
    CPU_VARIANT(name, target, dot,                                                                                     \
                (SmaugtPolynomial * out, const SmaugtSpectrum *wide, size_t stride, const SmaugtSpectrum *ternary,     \
                 size_t count),                                                                                        \
                (out, wide, stride, ternary, count))
DOT_VARIANT(dot_portable, )
DOT_VARIANT(dot_avx512, CPU_AVX512)

void smaugt_dot(SmaugtPolynomial *out, const SmaugtSpectrum *wide, size_t stride, const SmaugtSpectrum *ternary,
                size_t count)
{
    CPU_CHOOSE_WIDE(dot_portable, smaugt_dot_avx2, dot_avx512)(out, wide, stride, ternary, count);
}
