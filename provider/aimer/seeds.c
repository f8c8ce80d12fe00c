#include "aimer/seeds.h"

#include "common/keccak.h"

enum { STATE_ROWS = 25 };

static void permute(AimerRow state[STATE_ROWS])
{
    keccak_permute_batch((uint64_t *)state, AIMER_LANES);
}

/* Absorbs prefix || salt || repetition || number || seed for each node of a group, which always fits in one block, and
 * leaves the first block of output in the state. H4 numbers a tree's nodes from 1 at the root, H5 its leaves from 0. */
CPU_INLINE void hash_group(size_t words, AimerRow state[STATE_ROWS], const AimerForest *forest, AimerHash prefix,
                           size_t depth, size_t group)
{
    const AimerRow *seeds = forest->nodes[depth] + group * words;
    const uint64_t *salt = forest->salt.word;
    uint64_t width = UINT64_C(1) << depth, first_number = prefix == AIMER_HASH_TREE ? width : 0;
    memset(state + 2 * words + 1, 0, (STATE_ROWS - 2 * words - 1) * sizeof *state);
    AimerRow *last = &state[forest->parameters->level->hash_rate / 8 - 1];
    CPU_INDEPENDENT
    for (size_t i = 0; i < AIMER_LANES; i++) {
        uint64_t node = group * AIMER_LANES + i, carried = prefix;
        for (size_t w = 0; w < words; w++) {
            state[w].lane[i] = carried | salt[w] << 8;
            carried = salt[w] >> 56;
        }
        carried |= node >> depth << 8 | (first_number + (node & (width - 1))) << 16;
        for (size_t w = 0; w < words; w++) {
            state[words + w].lane[i] = carried | seeds[w].lane[i] << 24;
            carried = seeds[w].lane[i] >> 40;
        }
        state[2 * words].lane[i] = carried | KECCAK_SHAKE << 24;
        last->lane[i] = UINT64_C(1) << 63;
    }
    permute(state);
}

CPU_INLINE void grow_sized(size_t words, const AimerForest *forest, size_t depth)
{
    AimerRow state[STATE_ROWS];
    for (size_t g = 0; g < aimer_groups_at(forest->parameters, depth); g++) {
        hash_group(words, state, forest, AIMER_HASH_TREE, depth, g);
        AimerRow *children = forest->nodes[depth + 1] + 2 * g * words;
        for (size_t w = 0; w < words; w++) {
            uint64_t both[2 * AIMER_LANES];
            for (size_t i = 0; i < AIMER_LANES; i++) {
                both[2 * i] = state[w].lane[i];
                both[2 * i + 1] = state[words + w].lane[i];
            }
            memcpy(&children[w], both, sizeof *children);
            memcpy(&children[words + w], both + AIMER_LANES, sizeof *children);
        }
    }
}

CPU_INLINE void grow(const AimerForest *forest, size_t depth)
{
    AIMER_SPECIALISE(grow_sized, forest->parameters->level->words, forest, depth);
}
CPU_KERNEL_WIDE(aimer_grow, grow, (const AimerForest *forest, size_t depth), (forest, depth))

CPU_INLINE void commit_sized(size_t words, const AimerForest *forest, uint8_t *commitments, AimerRow *const tapes[])
{
    const AimerParameters *parameters = forest->parameters;
    const AimerLevel *level = parameters->level;
    AimerRow state[STATE_ROWS];
    for (size_t g = 0; g < aimer_groups_at(parameters, parameters->depth); g++) {
        hash_group(words, state, forest, AIMER_HASH_TAPE, parameters->depth, g);
        aimer_write_list(2 * words, commitments + g * 2 * words * sizeof *state, state, 1);
        size_t next = 2 * words;
        for (size_t tape = 0; tape < level->sboxes + 3; tape++) {
            for (size_t w = 0; w < words; w++) {
                if (next == level->hash_rate / 8) {
                    permute(state);
                    next = 0;
                }
                tapes[tape][g * words + w] = state[next++];
            }
        }
    }
}

CPU_INLINE void commit(const AimerForest *forest, uint8_t *commitments, AimerRow *const tapes[])
{
    AIMER_SPECIALISE(commit_sized, forest->parameters->level->words, forest, commitments, tapes);
}
CPU_KERNEL_WIDE(aimer_commit, commit, (const AimerForest *forest, uint8_t *commitments, AimerRow *const tapes[]),
                (forest, commitments, tapes))
