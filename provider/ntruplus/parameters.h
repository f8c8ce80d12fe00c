/* A parameter set, and how polynomials lie in memory.
 *
 * The transform splits Z_q[x]/(x^n - x^(n/2) + 1) into leaves Z_q[x]/(x^d - root). Sixteen neighbouring leaves make a
 * block, which holds their constant terms, then their linear terms, and so on: one leaf to a vector's lane. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum {
    NTRUPLUS_Q = 3457,
    NTRUPLUS_MAX_DEGREE = 1152,
    NTRUPLUS_MAX_LEAF_DEGREE = 4,
    NTRUPLUS_BLOCK_LEAVES = 16,
    NTRUPLUS_MAX_BLOCKS = 18,
};

typedef struct NtruplusRoots NtruplusRoots;

typedef struct {
    size_t degree;      /* n */
    size_t leaf_degree; /* d */
    size_t blocks;
    const NtruplusRoots *roots;
} NtruplusParameters;

/* Coefficients are any representatives modulo q, unless a function says otherwise. */
typedef struct {
    _Alignas(32) int16_t at[NTRUPLUS_MAX_DEGREE];
} NtruplusPolynomial;

/* Of a transformed polynomial, and so of a public key and of a ciphertext. */
static inline size_t ntruplus_encoded_bytes(const NtruplusParameters *parameters)
{
    return parameters->degree * 3 / 2;
}
