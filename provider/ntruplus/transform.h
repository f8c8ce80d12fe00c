/* The number-theoretic transform of section 6.2. */
#pragma once

#include "ntruplus/parameters.h"

enum {
    NTRUPLUS_OUTER_LAYERS = 2, /* after the initial one, down to blocks */
    NTRUPLUS_INNER_LAYERS = 4, /* from blocks to leaves */
    NTRUPLUS_MAX_HALF_BLOCK = NTRUPLUS_BLOCK_LEAVES * NTRUPLUS_MAX_LEAF_DEGREE / 2,
};

/* The factors of one direction's butterflies. */
typedef struct {
    _Alignas(32) int16_t inner[NTRUPLUS_INNER_LAYERS][NTRUPLUS_MAX_BLOCKS][NTRUPLUS_MAX_HALF_BLOCK];
    int16_t outer[NTRUPLUS_OUTER_LAYERS][6];
    int16_t sixth, third; /* the roots of unity of those orders */
} NtruplusTwiddles;

/* All in Montgomery form. */
struct NtruplusRoots {
    NtruplusTwiddles forward, inverse;
    _Alignas(32) int16_t leaves[NTRUPLUS_MAX_BLOCKS][NTRUPLUS_BLOCK_LEAVES];
    size_t radices[NTRUPLUS_OUTER_LAYERS];
    int16_t scale, difference_scale; /* undo what the inverse butterflies multiply by */
};

/* Named for the order of zeta. Filled when the library is loaded, and constant from then on. */
extern NtruplusRoots ntruplus_roots_576, ntruplus_roots_864;

/* From coefficients of magnitude at most 4 to values below 7q. */
void ntruplus_transform(const NtruplusParameters *parameters, NtruplusPolynomial *f);

/* From values below 4q to centred coefficients. */
void ntruplus_transform_back(const NtruplusParameters *parameters, NtruplusPolynomial *f);
