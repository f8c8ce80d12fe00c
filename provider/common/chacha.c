#include "common/chacha.h"

#include "common/cpu.h"

#include <string.h>

typedef uint32_t Lanes __attribute__((vector_size(CHACHA_LANES * sizeof(uint32_t))));

CPU_INLINE void mix(Lanes *sum, const Lanes *term, Lanes *target, int rotation)
{
    *sum += *term;
    Lanes mixed = *target ^ *sum;
    *target = mixed << rotation | mixed >> (32 - rotation);
}

/* RFC 8439 section 2.1. */
CPU_INLINE void quarter_round(Lanes *state, int a, int b, int c, int d)
{
    mix(&state[a], &state[b], &state[d], 16);
    mix(&state[c], &state[d], &state[b], 12);
    mix(&state[a], &state[b], &state[d], 8);
    mix(&state[c], &state[d], &state[b], 7);
}

CPU_INLINE void fill(ChaCha *chacha, uint32_t *words, size_t count)
{
    uint32_t head[12];
    memcpy(head, "expand 32-byte k", 16); // NOLINT(bugprone-not-null-terminated-result)
    memcpy(head + 4, chacha->key, sizeof chacha->key);
    Lanes start[16] = {0}, state[16];
    for (int i = 0; i < 12; i++)
        start[i] += head[i];

    for (size_t done = 0; done < count; done += CHACHA_BATCH_WORDS) {
        start[12] = (Lanes){0, 1, 2, 3, 4, 5, 6, 7} + (uint32_t)chacha->counter;
        start[13] = (Lanes){0} + (uint32_t)(chacha->counter >> 32);
        chacha->counter += CHACHA_LANES;
#pragma GCC unroll 16
        for (int i = 0; i < 16; i++)
            state[i] = start[i];
        for (int round = 0; round < 20; round += 2) {
#pragma GCC unroll 4
            for (int i = 0; i < 4; i++)
                quarter_round(state, i, 4 + i, 8 + i, 12 + i);
#pragma GCC unroll 4
            for (int i = 0; i < 4; i++)
                quarter_round(state, i, 4 + (i + 1) % 4, 8 + (i + 2) % 4, 12 + (i + 3) % 4);
        }
#pragma GCC unroll 16
        for (int i = 0; i < 16; i++) {
            Lanes word = state[i] + start[i];
            memcpy(words + done + i * CHACHA_LANES, &word, sizeof word);
        }
    }
}
CPU_KERNEL(chacha_fill, fill, (ChaCha * chacha, uint32_t *words, size_t count), (chacha, words, count))
