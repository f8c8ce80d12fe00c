/* Elements of GF(2^n) for n = 128, 192 and 256: one alone, and many side by side. Bit i of the little-endian bytes is
 * the coefficient of X^i. `words` is n / 64 throughout this folder. */
#pragma once

#include "common/cpu.h"

#include <stdalign.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum { AIMER_MAX_WORDS = 4, AIMER_MAX_BYTES = 8 * AIMER_MAX_WORDS, AIMER_MAX_BITS = 64 * AIMER_MAX_WORDS };

/* Words that the field does not use are zero. */
typedef struct {
    uint64_t word[AIMER_MAX_WORDS];
} AimerElement;

/* A list of elements is kept in groups of eight. A group is `words` rows, and row w has word w of each element: the
 * order in which side-by-side hashes give them out, and in which vector code wants them. */
enum { AIMER_LANES = 8 };
typedef struct {
    alignas(64) uint64_t lane[AIMER_LANES];
} AimerRow;

static inline AimerElement aimer_read(size_t words, const uint8_t *bytes)
{
    AimerElement element = {0};
    memcpy(element.word, bytes, 8 * words);
    return element;
}

static inline AimerElement aimer_add(AimerElement a, AimerElement b)
{
    for (size_t w = 0; w < AIMER_MAX_WORDS; w++)
        a.word[w] ^= b.word[w];
    return a;
}

static inline AimerElement aimer_get(size_t words, const AimerRow *list, size_t index)
{
    AimerElement element = {0};
    for (size_t w = 0; w < words; w++)
        element.word[w] = list[index / AIMER_LANES * words + w].lane[index % AIMER_LANES];
    return element;
}

static inline void aimer_set(size_t words, AimerRow *list, size_t index, AimerElement element)
{
    for (size_t w = 0; w < words; w++)
        list[index / AIMER_LANES * words + w].lane[index % AIMER_LANES] = element.word[w];
}

static inline void aimer_add_at(size_t words, AimerRow *list, size_t index, AimerElement element)
{
    aimer_set(words, list, index, aimer_add(aimer_get(words, list, index), element));
}

/* The sum of a list's elements. */
AimerElement aimer_sum(size_t words, const AimerRow *list, size_t groups);

/* Writes a list's elements as bytes, one after another. Here `words` may be any width. */
void aimer_write_list(size_t words, uint8_t *out, const AimerRow *list, size_t groups);

// NOLINTBEGIN(bugprone-macro-parentheses)
/* Calls a CPU_INLINE function with `words`, its first argument, as a constant, so that its loops unroll. */
#define AIMER_SPECIALISE(function, words, ...)                                                                         \
    ((words) == 2 ? function(2, __VA_ARGS__) : (words) == 3 ? function(3, __VA_ARGS__) : function(4, __VA_ARGS__))

/* Reduces a product of 2 * words words, or vectors of words, to its first `words`. The moduli (section 3.1) are
 * X^n + X^7 + X^2 + X + 1, but for n = 256, X^n + X^10 + X^5 + X^2 + 1. */
#define AIMER_REDUCE(words, product)                                                                                   \
    do {                                                                                                               \
        const int a_ = (words) == 4 ? 10 : 7, b_ = (words) == 4 ? 5 : 2, c_ = (words) == 4 ? 2 : 1;                    \
        for (size_t w_ = (words); w_-- > 0;) {                                                                         \
            __typeof__((product)[0]) high_ = (product)[w_ + (words)];                                                  \
            (product)[w_] ^= high_ ^ high_ << a_ ^ high_ << b_ ^ high_ << c_;                                          \
            (product)[w_ + 1] ^= high_ >> (64 - a_) ^ high_ >> (64 - b_) ^ high_ >> (64 - c_);                         \
        }                                                                                                              \
    } while (0)

/* Sees eight words, or vectors of words, as 8 x 8 squares of cells, and transposes each square. A cell has `unit`
 * bits: 1 or 8. */
#define AIMER_TRANSPOSE(eight, unit)                                                                                   \
    do {                                                                                                               \
        _Pragma("GCC unroll 12") for (int step_ = 0; step_ < 12; step_++)                                              \
        {                                                                                                              \
            const int distance_ = 1 << step_ / 4, shift_ = distance_ * (unit);                                         \
            const int i_ = step_ % 4 / distance_ * 2 * distance_ + step_ % 4 % distance_;                              \
            __typeof__((eight)[0]) change_ = (eight)[i_] >> shift_ ^ (eight)[i_ + distance_];                          \
            change_ &= UINT64_MAX / ((UINT64_C(1) << shift_) + 1);                                                     \
            (eight)[i_ + distance_] ^= change_;                                                                        \
            (eight)[i_] ^= change_ << shift_;                                                                          \
        }                                                                                                              \
    } while (0)
// NOLINTEND(bugprone-macro-parentheses)
