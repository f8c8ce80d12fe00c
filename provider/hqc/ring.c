#include "hqc/ring.h"

#include "common/cpu.h"
#include "common/secret.h"
#include "hqc/carryless.h"

#include <string.h>

static size_t padded_words(const HqcParameters *parameters)
{
    return hqc_ring_blocks(parameters) * HQC_BLOCK_WORDS;
}

void hqc_ring_trim(const HqcParameters *parameters, HqcDense *f)
{
    size_t size = hqc_ring_bytes(parameters);
    f->bytes[size - 1] &= (1 << parameters->bits % 8) - 1;
    memset(f->bytes + size, 0, 8 * padded_words(parameters) - size);
}

bool hqc_ring_read(const HqcParameters *parameters, HqcDense *out, const uint8_t *bytes)
{
    size_t size = hqc_ring_bytes(parameters);
    memcpy(out->bytes, bytes, size);
    hqc_ring_trim(parameters, out);
    return out->bytes[size - 1] == bytes[size - 1];
}

/* The polynomial as a table with rows of ROW_WORDS. A term is a row with a single bit, which is added under a mask to
 * every row; several terms share each pass over the table. */
enum { ROW_WORDS = 2 * HQC_BLOCK_WORDS, ROW_BITS = 64 * ROW_WORDS, TERMS_A_PASS = 4 };
_Static_assert(HQC_MAX_WORDS % ROW_WORDS == 0, "the last row fits");

CPU_INLINE void expand(const HqcParameters *parameters, HqcDense *out, const HqcSparse *sparse)
{
    size_t rows = parameters->bits / ROW_BITS + 1;
    memset(out->words, 0, rows * ROW_BITS / 8);
    for (size_t first = 0; first < sparse->weight; first += TERMS_A_PASS) {
        _Alignas(64) uint64_t terms[TERMS_A_PASS][ROW_WORDS];
        uint64_t row_marks[TERMS_A_PASS];
        for (size_t t = 0; t < TERMS_A_PASS; t++) {
            bool present = first + t < sparse->weight;
            uint64_t position = present ? sparse->positions[first + t] : 0;
            uint64_t word_mark = (uint64_t)1 << position / 64 % ROW_WORDS, bit = (uint64_t)1 << position % 64;
            /* Without this, GCC 14 shifts vectors by the secret count. That takes constant time, but Valgrind reports
             * it. */
            __asm__("" : "+r"(bit));
            row_marks[t] = (uint64_t)present << position / ROW_BITS;
#pragma GCC unroll 1
            for (uint64_t word = 0; word < ROW_WORDS; word++)
                terms[t][word] = bit & -(word_mark >> word & 1);
        }
        for (size_t row = 0; row < rows; row++) {
#pragma GCC unroll 1
            for (size_t word = 0; word < ROW_WORDS; word++)
                for (size_t t = 0; t < TERMS_A_PASS; t++)
                    out->words[row * ROW_WORDS + word] ^= terms[t][word] & -(row_marks[t] >> row & 1);
        }
    }
}
CPU_KERNEL_WIDE(hqc_ring_expand, expand, (const HqcParameters *parameters, HqcDense *out, const HqcSparse *sparse),
                (parameters, out, sparse))

/* The word that begins at bit `shift` of low, where shift is below 64. */
CPU_INLINE uint64_t straddling(uint64_t low, uint64_t high, unsigned shift)
{
    return low >> shift | high << 1 << (63 - shift);
}

/* One stage of a barrel shifter: moves the words down by 0 to 3 steps. out may be the same as in. */
CPU_INLINE void shift_stage(uint64_t *out, const uint64_t *in, size_t count, size_t step, size_t steps)
{
    uint64_t masks[4];
    for (size_t i = 0; i < 4; i++)
        masks[i] = secret_mask(1U << steps >> i & 1);
#pragma GCC unroll 2
    for (size_t i = 0; i < count; i++)
        out[i] = (in[i] & masks[0]) | (in[i + step] & masks[1]) | (in[i + 2 * step] & masks[2]) |
                 (in[i + 3 * step] & masks[3]);
}

/* The last stage, by 0 to 63 bits. Hiding each word from the compiler keeps the shifts scalar: Valgrind cannot follow a
 * secret count through a vector shift. */
static void add_shifted(uint64_t *sum, const uint64_t *words, size_t count, unsigned shift)
{
    uint64_t low = words[0];
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
        uint64_t high = words[i + 1];
        __asm__("" : "+r"(high));
        sum[i] ^= straddling(low, high, shift);
        low = high;
    }
}

/* f times x^p is the n bits from bit n - p on of f written twice. Without a carry-less multiplier, these w rotations
 * take fewer steps than Karatsuba's method. */
static SECRET_FRAME void add_rotations(const HqcParameters *parameters, HqcDense *sum, const HqcDense *f,
                                       const HqcSparse *sparse)
{
    enum { FIRST_STEP_BITS = 8, FIRST_STEP = 1 << FIRST_STEP_BITS };
    _Static_assert(HQC_MAX_WORDS <= 4 * FIRST_STEP, "the stages reach every offset");
    _Alignas(64) uint64_t twice[HQC_MAX_WORDS + 4 * FIRST_STEP] = {0}, shifted[HQC_MAX_WORDS + FIRST_STEP] = {0};
    size_t whole = parameters->bits / 64, count = whole + 1, extra = parameters->bits % 64;
    memcpy(twice, f->words, 8 * count);
    for (size_t i = 0; i < count; i++) {
        twice[whole + i] |= f->words[i] << extra;
        twice[whole + i + 1] = f->words[i] >> (64 - extra);
    }
    for (size_t term = 0; term < sparse->weight; term++) {
        size_t offset = parameters->bits - sparse->positions[term];
#pragma GCC unroll 5
        for (int bit = FIRST_STEP_BITS; bit >= 0; bit -= 2) {
            size_t step = (size_t)1 << bit;
            shift_stage(shifted, step == FIRST_STEP ? twice : shifted, count + step, step, offset / 64 >> bit & 3);
        }
        add_shifted(sum->words, shifted, count, offset % 64);
    }
}

#ifdef CPU_HAS_AVX2_CODE
static SECRET_FRAME CPU_AVX2 void add_folded_product(const HqcParameters *parameters, HqcDense *sum, const HqcDense *f,
                                                     const HqcDense *g)
{
    _Alignas(64) uint64_t product[2 * HQC_MAX_WORDS];
    size_t whole = parameters->bits / 64, extra = parameters->bits % 64;
    hqc_carryless_multiply(product, f->words, g->words, hqc_ring_blocks(parameters));
    for (size_t i = 0; i <= whole; i++)
        sum->words[i] ^= product[i] ^ straddling(product[whole + i], product[whole + i + 1], extra);
}
#endif

void hqc_ring_add_product(const HqcParameters *parameters, HqcDense *sum, const HqcDense *f, const HqcFactor *factor)
{
    CPU_CHOOSE(add_rotations(parameters, sum, f, &factor->sparse),
               add_folded_product(parameters, sum, f, &factor->dense));
    hqc_ring_trim(parameters, sum);
}
