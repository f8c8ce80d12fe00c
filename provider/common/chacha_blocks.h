/* ChaCha20 blocks side by side, for chacha.c, which includes this once for each processor level. It defines WIDTH (the
 * words in a vector), TARGET, NAMED(name) for the names of that level's functions, and ROTATE(vector, count). */

typedef uint32_t NAMED(Words) __attribute__((vector_size(WIDTH * sizeof(uint32_t))));

CPU_INLINE TARGET void NAMED(mix)(NAMED(Words) * state, int sum, int term, int target, int rotation)
{
    state[sum] += state[term];
    state[target] ^= state[sum];
    state[target] = ROTATE(state[target], rotation);
}

/* RFC 8439 section 2.1. */
CPU_INLINE TARGET void NAMED(quarter_round)(NAMED(Words) * state, int a, int b, int c, int d)
{
    NAMED(mix)(state, a, b, d, 16);
    NAMED(mix)(state, c, d, b, 12);
    NAMED(mix)(state, a, b, d, 8);
    NAMED(mix)(state, c, d, b, 7);
}

/* first is the starting state of the batch's first block. */
static TARGET void NAMED(batch)(uint32_t *words, const uint32_t first[16])
{
    for (size_t lane = 0; lane < CHACHA_LANES; lane += WIDTH) {
        NAMED(Words) state[16], steps;
        memcpy(&steps, lane_numbers + lane, sizeof steps);
#pragma GCC unroll 16
        for (int i = 0; i < 16; i++)
            state[i] = (i == COUNTER ? steps : (NAMED(Words)){0}) + first[i];
        for (int round = 0; round < 20; round += 2) {
#pragma GCC unroll 4
            for (int i = 0; i < 4; i++)
                NAMED(quarter_round)(state, i, 4 + i, 8 + i, 12 + i);
#pragma GCC unroll 4
            for (int i = 0; i < 4; i++)
                NAMED(quarter_round)(state, i, 4 + (i + 1) % 4, 8 + (i + 2) % 4, 12 + (i + 3) % 4);
        }
        state[COUNTER] += steps;
#pragma GCC unroll 16
        for (int i = 0; i < 16; i++) {
            state[i] += first[i];
            memcpy(words + i * CHACHA_LANES + lane, &state[i], sizeof *state);
        }
    }
}

#undef WIDTH
#undef TARGET
#undef NAMED
#undef ROTATE
