/* Four values at a time: in a word they lie either 16 bits apart or close together, and two steps of masks and shifts
 * lead from one form to the other. Two such words make `width` whole bytes. */
#include "common/packing.h"

#include "common/cpu.h"

#include <string.h>

enum { WORDS = PACKING_COUNT / 4, WORD_BYTES = 8, FULL_WIDTH = 16 };

CPU_INLINE uint64_t low_bits(unsigned count)
{
    return (UINT64_C(1) << count) - 1;
}

CPU_INLINE void write_all(uint8_t *out, const int16_t *values, unsigned width)
{
    if (width == FULL_WIDTH) {
        memcpy(out, values, packing_bytes(width));
        return;
    }
    uint64_t words[WORDS], singles = low_bits(width) << 32 | low_bits(width);
    for (size_t i = 0; i < WORDS; i++) {
        uint64_t word;
        memcpy(&word, values + 4 * i, WORD_BYTES);
        word = (word & singles) | (word >> 16 & singles) << width;
        words[i] = (word & UINT32_MAX) | word >> 32 << 2 * width;
    }
    uint8_t bytes[WORDS * WORD_BYTES + WORD_BYTES];
    for (size_t i = 0; i < WORDS / 2; i++) {
        uint64_t first = words[2 * i] | words[2 * i + 1] << 4 * width, rest = words[2 * i + 1] >> (64 - 4 * width);
        memcpy(bytes + i * width, &first, WORD_BYTES);
        memcpy(bytes + i * width + WORD_BYTES, &rest, WORD_BYTES);
    }
    memcpy(out, bytes, packing_bytes(width));
}
CPU_KERNEL_WIDE(packing_write, write_all, (uint8_t * out, const int16_t *values, unsigned width), (out, values, width))

CPU_INLINE void read_all(int16_t *values, const uint8_t *in, unsigned width)
{
    if (width == FULL_WIDTH) {
        memcpy(values, in, packing_bytes(width));
        return;
    }
    uint64_t words[WORDS], singles = low_bits(width) << 32 | low_bits(width), pair = low_bits(2 * width);
    size_t last = packing_bytes(width) - WORD_BYTES;
    for (size_t i = 0; i < WORDS; i++) {
        size_t bit = 4 * i * width, byte = bit / 8 < last ? bit / 8 : last;
        memcpy(&words[i], in + byte, WORD_BYTES);
        words[i] >>= bit - 8 * byte;
    }
    for (size_t i = 0; i < WORDS; i++) {
        uint64_t word = (words[i] & pair) | (words[i] >> 2 * width & pair) << 32;
        word = (word & singles) | (word >> width & singles) << 16;
        memcpy(values + 4 * i, &word, WORD_BYTES);
    }
}
CPU_KERNEL_WIDE(packing_read, read_all, (int16_t * values, const uint8_t *in, unsigned width), (values, in, width))
