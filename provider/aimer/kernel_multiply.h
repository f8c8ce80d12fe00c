/* The `multiply` kernel. The file that includes this one defines TARGET, the attribute for its processor, and
 * multiply_words, the carry-less product of two words. */
#pragma once

#include "aimer/kernels.h"

/* Karatsuba's identity on each pair of words: a_i b_j + a_j b_i = (a_i + a_j)(b_i + b_j) + a_i b_i + a_j b_j. */
CPU_INLINE TARGET void multiply_sized(size_t words, AimerElement *out, const uint64_t *a, const uint64_t *b)
{
    __uint128_t diagonal[AIMER_MAX_WORDS];
    uint64_t product[2 * AIMER_MAX_WORDS] = {0};
#pragma GCC unroll 4
    for (size_t i = 0; i < words; i++) {
        diagonal[i] = multiply_words(a[i], b[i]);
#pragma GCC unroll 4
        for (size_t j = 0; j <= i; j++) {
            __uint128_t part = diagonal[i];
            if (j < i)
                part ^= diagonal[j] ^ multiply_words(a[i] ^ a[j], b[i] ^ b[j]);
            product[i + j] ^= (uint64_t)part;
            product[i + j + 1] ^= (uint64_t)(part >> 64);
        }
    }
    AIMER_REDUCE(words, product);
    for (size_t w = 0; w < AIMER_MAX_WORDS; w++)
        out->word[w] = w < words ? product[w] : 0;
}

static TARGET void multiply(size_t words, AimerElement *out, const AimerElement *a, const AimerElement *b)
{
    AIMER_SPECIALISE(multiply_sized, words, out, a->word, b->word);
}
