#include "smaugt/roots.h"

enum { RADIX = 1 << 16 };

static Factor make_factor(int value, Prime prime)
{
    int plain = (value * RADIX + prime.value / 2) % prime.value - prime.value / 2;
    return (Factor){(int16_t)plain, (int16_t)(plain * prime.inverse)};
}

static int invert(int value, Prime prime)
{
    int result = 1;
    for (int exponent = prime.value - 2; exponent > 0; exponent /= 2, value = value * value % prime.value)
        result = exponent % 2 ? result * value % prime.value : result;
    return result;
}

/* Block b of a layer takes the root to the power whose eight bits mirror those of 2^layer + b. */
static void fill_layers(Layer *layers, int root, Prime prime, unsigned (*block_of)(unsigned, unsigned))
{
    Factor mirrored[SMAUGT_DEGREE];
    for (int exponent = 0, power = 1; exponent < SMAUGT_DEGREE; exponent++, power = power * root % prime.value) {
        int index = 0;
        for (int bit = 0; bit < LAYERS; bit++)
            index = index << 1 | (exponent >> bit & 1);
        mirrored[index] = make_factor(power, prime);
    }
    for (unsigned layer = 0; layer < LAYERS; layer++) {
        for (unsigned i = 0; i < HALF; i++) {
            Factor factor = mirrored[(1U << layer) + block_of(layer, i)];
            layers[layer].plain[i] = factor.plain;
            layers[layer].twisted[i] = factor.twisted;
        }
    }
}

void smaugt_compute_roots(Roots *roots, unsigned (*block_of)(unsigned layer, unsigned butterfly))
{
    for (size_t p = 0; p < SMAUGT_PRIMES; p++) {
        fill_layers(roots->forward[p], primes[p].root, primes[p], block_of);
        fill_layers(roots->backward[p], invert(primes[p].root, primes[p]), primes[p], block_of);
        roots->scale[p] = make_factor(RADIX / SMAUGT_DEGREE, primes[p]);
    }
    roots->first_prime_inverse = make_factor(invert(primes[0].value, primes[1]), primes[1]);
}
