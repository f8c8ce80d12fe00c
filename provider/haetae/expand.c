/* Both samplers refuse some of their input, and read so much that it falls short with a probability below 2^-200. */
#include "haetae/expand.h"

#include "common/secret.h"
#include "common/streams.h"

#include <string.h>

enum {
    UNIFORM_WORDS = 4 * KECCAK_SHAKE128_RATE / 2,
    DIGITS = 5,
    DIGITS_LIMIT = 243,
    TERNARY_BYTES = (HAETAE_DEGREE + DIGITS - 1) / DIGITS,
};

static void keep_below_q(HaetaeSpectrum *out, const uint16_t *words)
{
    size_t kept = 0;
    for (size_t i = 0; i < UNIFORM_WORDS && kept < HAETAE_DEGREE; i++) {
        out->at[kept] = words[i];
        kept += words[i] < HAETAE_Q;
    }
    memset(out->at + kept, 0, (HAETAE_DEGREE - kept) * sizeof *out->at);
}

void haetae_expand_matrix(const HaetaeParameters *parameters, HaetaeMatrix *matrix, const uint8_t *seed)
{
    HaetaeSpectrum *entries[HAETAE_MAX_ROWS * HAETAE_MAX_COLUMNS];
    uint16_t numbers[HAETAE_MAX_ROWS * HAETAE_MAX_COLUMNS], words[KECCAK_MAX_WAYS][UNIFORM_WORDS];
    size_t count = 0, first_of_a = 256 * parameters->rows + parameters->columns - 1;
    for (size_t row = 0; row < parameters->rows; row++) {
        for (size_t column = parameters->rounded ? 0 : 1; column < parameters->columns; column++, count++) {
            entries[count] = &matrix->at[row][column];
            numbers[count] = column == 0 ? first_of_a + row : 256 * row + column - 1;
        }
    }
    Streams streams = {KECCAK_SHAKE128_RATE, seed, HAETAE_SEED_BYTES, 2};
    for (size_t done = 0; done < count; done += KECCAK_MAX_WAYS) {
        size_t part = count - done < KECCAK_MAX_WAYS ? count - done : KECCAK_MAX_WAYS;
        streams_read(&streams, (uint8_t *)words, sizeof *words, numbers + done, part);
        for (size_t i = 0; i < part; i++)
            keep_below_q(entries[done + i], words[i]);
    }
}

/* A byte below 3^5 gives five digits, of which 2 stands for -1. Which bytes are refused says nothing about the others.
 */
CPU_INLINE void make_ternary(HaetaePolynomial *out, const uint8_t *bytes)
{
    enum { ROOM = 64 };
    uint16_t kept[ROOM] = {0};
    for (size_t i = 0, count = 0; i < KECCAK_SHAKE256_RATE && count < TERNARY_BYTES; i++) {
        kept[count] = bytes[i];
        count += secret_reveal(bytes[i] < DIGITS_LIMIT);
    }
    int16_t digits[DIGITS][ROOM];
    for (size_t place = 0; place < DIGITS; place++) {
        for (size_t i = 0; i < ROOM; i++) {
            uint16_t third = (uint16_t)(kept[i] * 171) >> 9, digit = kept[i] - 3 * third;
            digits[place][i] = (int16_t)(digit - 3 * (digit >> 1));
            kept[i] = third;
        }
    }
    for (size_t i = 0; i < HAETAE_DEGREE / DIGITS; i++) {
        for (size_t place = 0; place < DIGITS; place++)
            out->at[DIGITS * i + place] = digits[place][i];
    }
    out->at[HAETAE_DEGREE - 1] = digits[0][TERNARY_BYTES - 1];
}

CPU_INLINE void expand_ternary(HaetaePolynomial *out, size_t count, const uint8_t *seed, unsigned first)
{
    uint16_t numbers[HAETAE_MAX_LENGTH];
    uint8_t bytes[HAETAE_MAX_LENGTH][KECCAK_SHAKE256_RATE];
    for (size_t i = 0; i < HAETAE_MAX_LENGTH; i++)
        numbers[i] = first + i;
    Streams streams = {KECCAK_SHAKE256_RATE, seed, HAETAE_LONG_SEED_BYTES, 2};
    streams_read(&streams, (uint8_t *)bytes, sizeof *bytes, numbers, count);
    for (size_t i = 0; i < count; i++)
        make_ternary(&out[i], bytes[i]);
}
CPU_KERNEL_WIDE(haetae_expand_ternary, expand_ternary,
                (HaetaePolynomial * out, size_t count, const uint8_t *seed, unsigned first), (out, count, seed, first))
