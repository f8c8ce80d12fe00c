/* Strings of bits, the most significant first. No branch or address depends on the values, only on their widths. */
#pragma once

#include "common/cpu.h"

#include <endian.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* The caller ensures that the bits fit. */
typedef struct {
    uint8_t *next;
    uint64_t pending;
    unsigned pending_bits;
} BitWriter;

/* value is below 2^width, and width at most 32. */
CPU_INLINE void bits_write(BitWriter *writer, uint32_t value, unsigned width)
{
    writer->pending = writer->pending << width | value;
    writer->pending_bits += width;
    if (writer->pending_bits >= 32) {
        writer->pending_bits -= 32;
        uint32_t word = htobe32((uint32_t)(writer->pending >> writer->pending_bits));
        memcpy(writer->next, &word, sizeof word);
        writer->next += sizeof word;
    }
}

/* Fills the last byte with zeros, and gives the end of what was written. */
CPU_INLINE uint8_t *bits_finish(BitWriter *writer)
{
    for (int left = (int)writer->pending_bits; left > 0; left -= 8)
        *writer->next++ = (uint8_t)(writer->pending << (64 - left) >> 56);
    return writer->next;
}

/* At least 57 bits from a position on, at the top of the result. Past the end of the string they are zeros. */
CPU_INLINE uint64_t bits_peek(const uint8_t *bytes, size_t size, size_t position)
{
    size_t first = position / 8;
    uint64_t window = 0;
    if (__builtin_expect(first + sizeof window <= size, 1)) {
        memcpy(&window, bytes + first, sizeof window);
        return be64toh(window) << position % 8;
    }
    for (size_t i = first; i < size; i++)
        window |= (uint64_t)bytes[i] << (56 - 8 * (i - first));
    return window << position % 8;
}

/* Writes the low `width` bits of each value, and gives the end of what was written. */
CPU_INLINE uint8_t *bits_pack(uint8_t *out, const int16_t *values, size_t count, unsigned width)
{
    BitWriter writer = {.next = out};
    for (size_t i = 0; i < count; i++)
        bits_write(&writer, (uint16_t)values[i] & ((1U << width) - 1), width);
    return bits_finish(&writer);
}

/* Reads unsigned values of at most 14 bits; count is a multiple of 8. Gives the end of what was read. */
CPU_INLINE const uint8_t *bits_unpack(int16_t *values, const uint8_t *in, size_t count, unsigned width)
{
    size_t size = count / 8 * width;
    for (size_t i = 0; i < count; i += 4) {
        uint64_t window = bits_peek(in, size, i * width);
        for (size_t j = 0; j < 4; j++)
            values[i + j] = (int16_t)(window << j * width >> (64 - width));
    }
    return in + size;
}
