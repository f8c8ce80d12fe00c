/* From root seeds to each party's commitment and random tape: the trees of figure 2 (H4), and H5.
 *
 * The trees of all repetitions grow together, so that every hash has seven others beside it. Their nodes at one depth
 * form one list, in which node i of repetition k is element k * 2^depth + i, and the children of m are 2m and 2m + 1.
 */
#pragma once

#include "aimer/parameters.h"

/* The lists of a party's tape, in the order in which H5 gives them: pt, then each t, then a and c. */
enum { AIMER_TAPE_PT, AIMER_TAPE_T, AIMER_MAX_TAPES = AIMER_MAX_SBOXES + 3 };

typedef struct {
    const AimerParameters *parameters;
    AimerElement salt;
    AimerRow *nodes[AIMER_MAX_DEPTH + 1]; /* by depth; each has room for the children of all groups above it */
} AimerForest;

/* The groups that the nodes at a depth fill, the last perhaps in part. */
static inline size_t aimer_groups_at(const AimerParameters *parameters, size_t depth)
{
    return ((parameters->repetitions << depth) + AIMER_LANES - 1) / AIMER_LANES;
}

/* Makes the nodes one below `depth`. */
void aimer_grow(const AimerForest *forest, size_t depth);

/* From each leaf, a commitment of two elements' size, as bytes, and an element of each tape. */
void aimer_commit(const AimerForest *forest, uint8_t *commitments, AimerRow *const tapes[]);
