#include "common/streams.h"

#include "common/cpu.h"

#include <string.h>

enum { LANES = 25, WORD_BYTES = 8 };

size_t streams_ways(void)
{
    return cpu_use_avx512 ? 8 : 4;
}

void streams_start(const Streams *streams, uint64_t *lanes, const uint16_t *numbers, size_t ways)
{
    size_t seed_words = streams->seed_bytes / WORD_BYTES, last_word = streams->rate / WORD_BYTES - 1;
    memset(lanes, 0, LANES * ways * sizeof *lanes);
    for (size_t way = 0; way < ways; way++) {
        for (size_t i = 0; i < seed_words; i++)
            memcpy(&lanes[i * ways + way], streams->seed + i * WORD_BYTES, WORD_BYTES);
        lanes[seed_words * ways + way] = numbers[way] | (uint64_t)KECCAK_SHAKE << 8 * streams->number_bytes;
        lanes[last_word * ways + way] = UINT64_C(1) << 63;
    }
}

/* Of the `ways` streams that run, the first `used` are wanted. */
static void read_together(const Streams *streams, uint8_t *out, size_t size, const uint16_t *numbers, size_t used,
                          size_t ways)
{
    _Alignas(64) uint64_t lanes[LANES * KECCAK_MAX_WAYS];
    uint16_t padded[KECCAK_MAX_WAYS] = {0};
    for (size_t way = 0; way < used; way++)
        padded[way] = numbers[way];
    streams_start(streams, lanes, padded, ways);
    for (size_t done = 0; done < size; done += streams->rate) {
        size_t words = (size - done < streams->rate ? size - done : streams->rate) / WORD_BYTES;
        if (ways == 1)
            keccak_permute(lanes);
        else
            keccak_permute_batch(lanes, ways);
        for (size_t way = 0; way < used; way++) {
            for (size_t i = 0; i < words; i++)
                memcpy(out + way * size + done + i * WORD_BYTES, &lanes[i * ways + way], WORD_BYTES);
        }
    }
}

void streams_read(const Streams *streams, uint8_t *out, size_t size, const uint16_t *numbers, size_t count)
{
    size_t most = CPU_CHOOSE(1, streams_ways());
    for (size_t done = 0; done < count; done += most) {
        size_t used = count - done < most ? count - done : most;
        read_together(streams, out + done * size, size, numbers + done, used, used == 1 ? 1 : used <= 4 ? 4 : 8);
    }
}
