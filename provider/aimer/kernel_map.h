/* The `map` kernel, bit-sliced. A plane holds one bit of many elements, so a bit of the output is a sum of planes. The
 * sums of every four planes are tabulated, and the matrix picks from those tables (the method of Four Russians).
 *
 * The file that includes this one defines TARGET, the attribute for its processor, and Plane, a vector of words. */
#pragma once

#include "aimer/kernels.h"

enum { PLANES_IN_ROW = sizeof(AimerRow) / sizeof(Plane), GROUPS_IN_PASS = 64 / PLANES_IN_ROW };

/* Where the i-th of the 64 vectors that make up word w of a pass stands in a list, counted in vectors. */
CPU_INLINE size_t place(size_t words, size_t w, size_t i)
{
    return (i / PLANES_IN_ROW * words + w) * PLANES_IN_ROW + i % PLANES_IN_ROW;
}

/* From word w of each element to the sums of its 64 planes, four by four. */
CPU_INLINE TARGET void tabulate(size_t words, size_t w, Plane tables[16][16], const Plane *in, size_t vectors)
{
    Plane bytes[8][8], eight[8];
    for (size_t i = 0; i < 8; i++) {
        for (size_t k = 0; k < 8; k++)
            eight[k] = 8 * k + i < vectors ? in[place(words, w, 8 * k + i)] : (Plane){0};
        AIMER_TRANSPOSE(eight, 8);
        for (size_t k = 0; k < 8; k++)
            bytes[k][i] = eight[k];
    }
    for (size_t k = 0; k < 8; k++) {
        AIMER_TRANSPOSE(bytes[k], 1);
        for (size_t half = 0; half < 2; half++) {
            Plane *table = tables[2 * k + half];
            table[0] = (Plane){0};
#pragma GCC unroll 16
            for (unsigned set = 1; set < 16; set++)
                table[set] = table[set & (set - 1)] ^ bytes[k][4 * half + __builtin_ctz(set)];
        }
    }
}

/* The eight planes of one byte of the output. */
CPU_INLINE TARGET void look_up(size_t words, Plane eight[8], const uint64_t *blocks, Plane tables[][16])
{
    for (size_t k = 0; k < 8; k++)
        eight[k] = (Plane){0};
#pragma GCC unroll 1
    for (size_t j = 0; j < 8 * words; j++) {
        const uint8_t *choices = (const uint8_t *)&blocks[j];
#pragma GCC unroll 8
        for (size_t k = 0; k < 8; k++) {
            size_t choice = choices[7 - k];
            eight[k] ^= tables[2 * j][choice % 16] ^ tables[2 * j + 1][choice / 16];
        }
    }
}

/* Word w of each element of the output. */
CPU_INLINE TARGET void gather(size_t words, size_t w, Plane *out, const AimerMatrix *matrix, Plane tables[][16],
                              size_t vectors, bool add)
{
    Plane bytes[8][8], eight[8];
    for (size_t k = 0; k < 8; k++) {
        look_up(words, eight, matrix->block[8 * w + k], tables);
        AIMER_TRANSPOSE(eight, 1);
        for (size_t i = 0; i < 8; i++)
            bytes[i][k] = eight[i];
    }
    for (size_t i = 0; i < 8; i++) {
        AIMER_TRANSPOSE(bytes[i], 8);
        for (size_t k = 0; k < 8 && 8 * k + i < vectors; k++) {
            Plane *to = &out[place(words, w, 8 * k + i)];
            if (add)
                bytes[i][k] ^= *to;
            *to = bytes[i][k];
        }
    }
}

static TARGET void map(size_t words, AimerRow *out, const AimerMatrix *matrix, const AimerRow *in, size_t groups,
                       bool add)
{
    Plane tables[AIMER_MAX_BITS / 4][16];
    for (size_t g = 0; g < groups; g += GROUPS_IN_PASS) {
        size_t vectors = (groups - g) * PLANES_IN_ROW;
        for (size_t w = 0; w < words; w++)
            tabulate(words, w, tables + 16 * w, (const Plane *)(in + g * words), vectors);
        for (size_t w = 0; w < words; w++)
            gather(words, w, (Plane *)(out + g * words), matrix, tables, vectors, add);
    }
}
