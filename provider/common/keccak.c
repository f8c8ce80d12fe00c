#include "common/keccak.h"

#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "lanes are read and written as bytes");

enum { WORD = sizeof(uint64_t) };

void keccak_start(Keccak *keccak, size_t rate)
{
    *keccak = (Keccak){.rate = rate};
}

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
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
        size_t part = least(size, keccak->rate - keccak->position);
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
        size_t part = least(size, keccak->rate - keccak->position);
        memcpy(out, (uint8_t *)keccak->lanes + keccak->position, part);
        keccak->position += part;
        out += part;
        size -= part;
    }
}

void keccak_batch_start(KeccakBatch *batch, size_t ways, size_t rate)
{
    memset(batch->lanes, 0, 25 * ways * sizeof *batch->lanes);
    batch->ways = ways;
    batch->rate = rate;
    batch->position = 0;
}

static void turn_batch_if_full(KeccakBatch *batch)
{
    if (batch->position == batch->rate) {
        keccak_permute_batch(batch->lanes, batch->ways);
        batch->position = 0;
    }
}

/* Where a byte of the first state lies; that of each further state lies a word further on. */
static uint8_t *batch_byte(KeccakBatch *batch, size_t position)
{
    return (uint8_t *)(batch->lanes + position / WORD * batch->ways) + position % WORD;
}

void keccak_batch_absorb(KeccakBatch *batch, const uint8_t *const in[], size_t size)
{
    size_t ways = batch->ways;
    for (size_t done = 0; done < size;) {
        size_t part = batch->position % WORD == 0 && size - done >= WORD ? WORD : 1;
        if (part == WORD) {
            uint64_t word, *lanes = batch->lanes + batch->position / WORD * ways;
            for (size_t way = 0; way < ways; way++) {
                memcpy(&word, in[way] + done, WORD);
                lanes[way] ^= word;
            }
        } else {
            uint8_t *bytes = batch_byte(batch, batch->position);
            for (size_t way = 0; way < ways; way++)
                bytes[way * WORD] ^= in[way][done];
        }
        done += part;
        batch->position += part;
        turn_batch_if_full(batch);
    }
}

void keccak_batch_finish(KeccakBatch *batch, KeccakDomain domain)
{
    uint8_t *first = batch_byte(batch, batch->position), *last = batch_byte(batch, batch->rate - 1);
    for (size_t way = 0, ways = batch->ways; way < ways; way++) {
        first[way * WORD] ^= domain;
        last[way * WORD] ^= 0x80;
    }
    batch->position = batch->rate;
}

void keccak_batch_squeeze(KeccakBatch *batch, uint8_t *const out[], size_t size)
{
    size_t ways = batch->ways;
    for (size_t done = 0; done < size;) {
        turn_batch_if_full(batch);
        size_t words = batch->position % WORD == 0 ? least(size - done, batch->rate - batch->position) / WORD : 0;
        const uint8_t *state = batch_byte(batch, batch->position);
        for (size_t way = 0; way < ways; way++) {
            uint8_t *next = out[way] + done;
            if (words == 0)
                *next = state[way * WORD];
            for (size_t i = 0; i < words; i++)
                memcpy(next + i * WORD, state + (i * ways + way) * WORD, WORD);
        }
        size_t part = words > 0 ? words * WORD : 1;
        done += part;
        batch->position += part;
    }
}
