/* Keccak-f[1600], for keccak_permute.c, which includes this once for each type of lane: a word, or a vector of words
 * from states that run side by side. It defines LANE as that type and NAMED(name) as a name for that type's functions.
 */

CPU_INLINE void NAMED(rotate)(LANE *lane, unsigned count)
{
    if (count != 0)
        *lane = *lane << count | *lane >> (64 - count);
}

/* A row of output at a time, so that few values are alive at once. parity is that of each column, before and after. */
CPU_INLINE void NAMED(run_round)(LANE *out, const LANE *in, LANE parity[5], uint64_t constant)
{
    LANE theta[5];
#pragma GCC unroll 5
    for (int x = 0; x < 5; x++) {
        theta[x] = parity[(x + 1) % 5];
        NAMED(rotate)(&theta[x], 1);
        theta[x] ^= parity[(x + 4) % 5];
    }
#pragma GCC unroll 5
    for (int y = 0; y < 5; y++) {
        LANE row[5];
#pragma GCC unroll 5
        for (int x = 0; x < 5; x++) {
            int column = (x + 3 * y) % 5;
            row[x] = in[column + 5 * x] ^ theta[column];
            NAMED(rotate)(&row[x], rotations[column + 5 * x]);
        }
#pragma GCC unroll 5
        for (int x = 0; x < 5; x++) {
            LANE lane = row[x] ^ (~row[(x + 1) % 5] & row[(x + 2) % 5]) ^ (x + y == 0 ? constant : 0);
            out[x + 5 * y] = lane;
            parity[x] = y == 0 ? lane : parity[x] ^ lane;
        }
    }
}

/* Lane i begins at words[i * stride]. */
CPU_INLINE void NAMED(permute)(uint64_t *words, size_t stride)
{
    LANE lanes[25], other[25], parity[5];
#pragma GCC unroll 25
    for (int i = 0; i < 25; i++) {
        memcpy(&lanes[i], words + i * stride, sizeof *lanes);
        parity[i % 5] = i < 5 ? lanes[i] : parity[i % 5] ^ lanes[i];
    }
    for (int round = 0; round < ROUNDS; round += 2) {
        NAMED(run_round)(other, lanes, parity, round_constants[round]);
        NAMED(run_round)(lanes, other, parity, round_constants[round + 1]);
    }
#pragma GCC unroll 25
    for (int i = 0; i < 25; i++)
        memcpy(words + i * stride, &lanes[i], sizeof *lanes);
}

#undef LANE
#undef NAMED
