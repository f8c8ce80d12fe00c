/* The transforms have Pease's constant geometry: every layer pairs entry i with entry i + 128 and leaves the results at
 * 2i and 2i + 1. That is one plain loop, which compilers turn into vectors of any width.
 *
 * Values are signed 16-bit numbers. Bounds below are in units of the larger prime, where 3.04 is the limit. A
 * Montgomery product of a and b is at most 0.5 + 0.164 |a| |b|, and factors from the tables are at most 0.5. */
#include "smaugt/ring.h"

#include "common/cpu.h"

#include <stdbool.h>

enum { LAYERS = 8, HALF = SMAUGT_DEGREE / 2, RADIX = 1 << 16 };

typedef struct {
    int16_t value;
    int16_t inverse; /* modulo 2^16 */
    int16_t root;    /* of order 512 */
} Prime;

static const Prime primes[SMAUGT_PRIMES] = {{7681, -7679, 62}, {10753, -10751, 10}};

/* In Montgomery's form, and that times the prime's inverse. */
typedef struct {
    int16_t plain, twisted;
} Factor;

typedef struct {
    _Alignas(64) int16_t plain[HALF], twisted[HALF];
} Layer;

/* Constant once the library is loaded. */
static struct {
    Layer forward[LAYERS], backward[LAYERS];
    Factor scale; /* undoes the 256 of the inverse transform and the 2^-16 of a product of spectra */
} tables[SMAUGT_PRIMES];
static Factor first_prime_inverse; /* modulo the second */

static int power(int base, int exponent, Prime prime)
{
    int result = 1;
    for (; exponent > 0; exponent /= 2, base = base * base % prime.value)
        result = exponent % 2 ? result * base % prime.value : result;
    return result;
}

static Factor make_factor(int value, Prime prime)
{
    int plain = (value * RADIX + prime.value / 2) % prime.value - prime.value / 2;
    return (Factor){(int16_t)plain, (int16_t)(plain * prime.inverse)};
}

static void fill_layer(Layer *out, int layer, int root, Prime prime)
{
    int blocks = 1 << layer, step = power(root, SMAUGT_DEGREE / blocks, prime);
    int value = power(root, HALF / blocks, prime);
    for (int i = 0; i < blocks; i++, value = value * step % prime.value) {
        int reversed = 0;
        for (int bit = 0; bit < layer; bit++)
            reversed = reversed << 1 | (i >> bit & 1);
        Factor factor = make_factor(value, prime);
        for (int at = reversed; at < HALF; at += blocks) {
            out->plain[at] = factor.plain;
            out->twisted[at] = factor.twisted;
        }
    }
}

__attribute__((constructor)) static void compute_tables(void)
{
    for (size_t p = 0; p < SMAUGT_PRIMES; p++) {
        Prime prime = primes[p];
        for (int layer = 0; layer < LAYERS; layer++) {
            fill_layer(&tables[p].forward[layer], layer, prime.root, prime);
            fill_layer(&tables[p].backward[layer], layer, power(prime.root, prime.value - 2, prime), prime);
        }
        tables[p].scale = make_factor(RADIX / SMAUGT_DEGREE, prime);
    }
    first_prime_inverse = make_factor(power(primes[0].value, primes[1].value - 2, primes[1]), primes[1]);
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
    const Layer *roots = &tables[p].forward[layer];
    for (size_t i = 0; i < HALF; i++) {
        int16_t low = reducing ? reduce(in[i], primes[p]) : in[i];
        int16_t high = multiply(in[i + HALF], (Factor){roots->plain[i], roots->twisted[i]}, primes[p]);
        out[2 * i] = (int16_t)(low + high);
        out[2 * i + 1] = (int16_t)(low - high);
    }
}

CPU_INLINE void backward_layer(int16_t *restrict out, const int16_t *restrict in, size_t p, int layer, bool reducing)
{
    const Layer *roots = &tables[p].backward[layer];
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
CPU_KERNEL_WIDE(smaugt_transform, transform, (SmaugtSpectrum * out, const SmaugtPolynomial *in), (out, in))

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
        int16_t first = multiply(sum.modulo[0].at[i], tables[0].scale, primes[0]);
        int16_t second = multiply(sum.modulo[1].at[i], tables[1].scale, primes[1]);
        int16_t multiple = multiply((int16_t)(second - first), first_prime_inverse, primes[1]);
        out->at[i] = (int16_t)(first + multiple * primes[0].value);
    }
}
CPU_KERNEL_WIDE(smaugt_dot, dot,
                (SmaugtPolynomial * out, const SmaugtSpectrum *wide, size_t stride, const SmaugtSpectrum *ternary,
                 size_t count),
                (out, wide, stride, ternary, count))
