/* Kernels for AVX-512, with VPCLMULQDQ and GFNI. A vector is a whole row. */
#include "aimer/kernels.h"

#ifdef CPU_HAS_AVX2_CODE
#include <immintrin.h>

#define TARGET CPU_AVX512
typedef uint64_t Pairs __attribute__((vector_size(64), may_alias));

#define multiply_first(a, b) ((Pairs)_mm512_clmulepi64_epi128((__m512i)(a), (__m512i)(b), 0))
#define multiply_second(a, b) ((Pairs)_mm512_clmulepi64_epi128((__m512i)(a), (__m512i)(b), 1))
#define firsts(a, b) ((Pairs)_mm512_unpacklo_epi64((__m512i)(a), (__m512i)(b)))
#define seconds(a, b) ((Pairs)_mm512_unpackhi_epi64((__m512i)(a), (__m512i)(b)))

#include "aimer/kernel_terms.h"

/* A plane holds one byte of 64 elements, so that one instruction applies a block of the matrix to them all. */
typedef Pairs Plane;
enum { GROUPS_IN_PASS = 8 };

CPU_INLINE TARGET Plane apply_block(uint64_t block, Plane bytes)
{
    __m512i blocks = _mm512_set1_epi64((int64_t)block);
    /* Through a register: Clang 14 encodes a wrong address where this instruction broadcasts from memory. */
    __asm__("" : "+v"(blocks));
    return (Plane)_mm512_gf2p8affine_epi64_epi8((__m512i)bytes, blocks, 0);
}

/* Works on the first groups, at most GROUPS_IN_PASS. */
CPU_INLINE TARGET void map_pass(size_t words, Plane *out, const AimerMatrix *matrix, const Plane *in, size_t groups,
                                bool add)
{
    Plane planes[AIMER_MAX_BYTES];
    for (size_t w = 0; w < words; w++) {
        for (size_t g = 0; g < GROUPS_IN_PASS; g++)
            planes[8 * w + g] = g < groups ? in[g * words + w] : (Plane){0};
        AIMER_TRANSPOSE(planes + 8 * w, 8);
    }
    for (size_t w = 0; w < words; w++) {
        Plane sums[8] = {0};
        for (size_t j = 0; j < 8 * words; j += 2) {
#pragma GCC unroll 8
            for (size_t k = 0; k < 8; k++) {
                const uint64_t *blocks = matrix->block[8 * w + k];
                sums[k] ^= apply_block(blocks[j], planes[j]) ^ apply_block(blocks[j + 1], planes[j + 1]);
            }
        }
        AIMER_TRANSPOSE(sums, 8);
#pragma GCC unroll 8
        for (size_t g = 0; g < GROUPS_IN_PASS; g++) {
            if (g < groups && add)
                sums[g] ^= out[g * words + w];
            if (g < groups)
                out[g * words + w] = sums[g];
        }
    }
}

static TARGET void map(size_t words, AimerRow *out, const AimerMatrix *matrix, const AimerRow *in, size_t groups,
                       bool add)
{
    for (size_t g = 0; g < groups; g += GROUPS_IN_PASS)
        map_pass(words, (Plane *)(out + g * words), matrix, (const Plane *)(in + g * words), groups - g, add);
}

/* Wider vectors do nothing for a single product. */
static void multiply(size_t words, AimerElement *out, const AimerElement *a, const AimerElement *b)
{
    aimer_kernels_avx2.multiply(words, out, a, b);
}

const AimerKernels aimer_kernels_avx512 = {.multiply = multiply, .map = map, .add_terms = add_terms};
#endif
