#include "common/keccak.h"

#include "common/cpu.h"

#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "lanes are read and written as bytes");

enum { ROUNDS = 24 };

/* FIPS 202 algorithm 6 (iota) and algorithm 2 (rho). Lane (x, y) has index x + 5y. */
static const uint64_t round_constants[ROUNDS] = {
    0x0000000000000001, 0x0000000000008082, 0x800000000000808a, 0x8000000080008000, 0x000000000000808b,
    0x0000000080000001, 0x8000000080008081, 0x8000000000008009, 0x000000000000008a, 0x0000000000000088,
    0x0000000080008009, 0x000000008000000a, 0x000000008000808b, 0x800000000000008b, 0x8000000000008089,
    0x8000000000008003, 0x8000000000008002, 0x8000000000000080, 0x000000000000800a, 0x800000008000000a,
    0x8000000080008081, 0x8000000000008080, 0x0000000080000001, 0x8000000080008008,
};
static const uint8_t rotations[25] = {0,  1,  62, 28, 27, 36, 44, 6,  55, 20, 3,  10, 43,
                                      25, 39, 41, 45, 15, 21, 8,  18, 2,  61, 56, 14};

CPU_INLINE uint64_t rotate(uint64_t lane, unsigned count)
{
    return lane << count | lane >> (-count & 63);
}

/* One row of output at a time, so that few values are alive at once. parity is that of each column, before and after.
 */
CPU_INLINE void run_round(uint64_t *out, const uint64_t *in, uint64_t parity[5], uint64_t constant)
{
    uint64_t theta[5];
#pragma GCC unroll 5
    for (int x = 0; x < 5; x++)
        theta[x] = parity[(x + 4) % 5] ^ rotate(parity[(x + 1) % 5], 1);
#pragma GCC unroll 5
    for (int y = 0; y < 5; y++) {
        uint64_t row[5];
#pragma GCC unroll 5
        for (int x = 0; x < 5; x++) {
            int column = (x + 3 * y) % 5;
            row[x] = rotate(in[column + 5 * x] ^ theta[column], rotations[column + 5 * x]);
        }
#pragma GCC unroll 5
        for (int x = 0; x < 5; x++) {
            uint64_t lane = row[x] ^ (~row[(x + 1) % 5] & row[(x + 2) % 5]) ^ (x + y == 0 ? constant : 0);
            out[x + 5 * y] = lane;
            parity[x] = y == 0 ? lane : parity[x] ^ lane;
        }
    }
}

CPU_INLINE void permute(uint64_t lanes[25])
{
    uint64_t other[25], parity[5];
    for (int x = 0; x < 5; x++)
        parity[x] = lanes[x] ^ lanes[x + 5] ^ lanes[x + 10] ^ lanes[x + 15] ^ lanes[x + 20];
    for (int round = 0; round < ROUNDS; round += 2) {
        run_round(other, lanes, parity, round_constants[round]);
        run_round(lanes, other, parity, round_constants[round + 1]);
    }
}
CPU_KERNEL(keccak_permute, permute, (uint64_t lanes[25]), (lanes))

void keccak_start(Keccak *keccak, size_t rate)
{
    *keccak = (Keccak){.rate = rate};
}

static size_t room(const Keccak *keccak, size_t wanted)
{
    size_t left = keccak->rate - keccak->position;
    return wanted < left ? wanted : left;
}

static void turn_if_full(Keccak *keccak)
{
    if (keccak->position == keccak->rate) {
        keccak_permute(keccak->lanes);
        keccak->position = 0;
    }
}

void keccak_absorb(Keccak *keccak, const uint8_t *in, size_t size)
{
    while (size > 0) {
        size_t part = room(keccak, size);
        uint8_t *state = (uint8_t *)keccak->lanes + keccak->position;
        for (size_t i = 0; i < part; i++)
            state[i] ^= in[i];
        keccak->position += part;
        in += part;
        size -= part;
        turn_if_full(keccak);
    }
}

void keccak_finish(Keccak *keccak, KeccakDomain domain)
{
    uint8_t *state = (uint8_t *)keccak->lanes;
    state[keccak->position] ^= domain;
    state[keccak->rate - 1] ^= 0x80;
    keccak->position = keccak->rate;
}

void keccak_squeeze(Keccak *keccak, uint8_t *out, size_t size)
{
    while (size > 0) {
        turn_if_full(keccak);
        size_t part = room(keccak, size);
        memcpy(out, (uint8_t *)keccak->lanes + keccak->position, part);
        keccak->position += part;
        out += part;
        size -= part;
    }
}
