/* The constants of a parameter set (tables 2 to 4). */
#pragma once

#include "aimer/field.h"

enum { AIMER_MAX_SBOXES = 3, AIMER_MAX_DEPTH = 8, AIMER_MAX_REPETITIONS = 65 };

/* What the f and s sets of one security level share: the one-way function AIM2, and the hash. */
typedef struct {
    size_t words;
    size_t hash_rate;
    size_t sboxes;                            /* l: those before the linear layer */
    unsigned exponents[AIMER_MAX_SBOXES + 1]; /* e_1 to e_l, then e_* */
    AimerElement gamma[AIMER_MAX_SBOXES];
} AimerLevel;

typedef struct {
    const AimerLevel *level;
    size_t depth;       /* log2 of N, the number of parties */
    size_t repetitions; /* tau */
} AimerParameters;

/* Section 4.1.2: the first byte that each of H0 to H5 absorbs. */
typedef enum {
    AIMER_HASH_MESSAGE,
    AIMER_HASH_FIRST_CHALLENGE,
    AIMER_HASH_SECOND_CHALLENGE,
    AIMER_HASH_ROOTS,
    AIMER_HASH_TREE,
    AIMER_HASH_TAPE,
} AimerHash;
