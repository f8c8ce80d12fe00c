#include "smaugt/sample.h"

#include "common/cpu.h"
#include "common/packing.h"
#include "common/secret.h"
#include "common/streams.h"

#include <string.h>

enum { MAX_KEY_BITS = 11, MAX_EPHEMERAL_BITS = 4, ERROR_BITS = 10, SHUFFLE_WORDS = 308, GROUPS = SMAUGT_DEGREE / 8 };

void smaugt_sample_matrix(const SmaugtParameters *parameters, SmaugtSpectrum *matrix, const uint8_t *seed)
{
    size_t rank = parameters->rank, size = packing_bytes(parameters->key_bits);
    uint16_t numbers[SMAUGT_MAX_RANK * SMAUGT_MAX_RANK] = {0};
    uint8_t bytes[SMAUGT_MAX_RANK * SMAUGT_MAX_RANK * GROUPS * MAX_KEY_BITS];
    for (size_t row = 0; row < rank; row++) {
        for (size_t column = 0; column < rank; column++)
            numbers[row * rank + column] = row | column << 8;
    }
    streams_read(&(Streams){KECCAK_SHAKE128_RATE, seed, SMAUGT_SEED_BYTES, 2}, bytes, size, numbers, rank * rank);
    for (size_t i = 0; i < rank * rank; i++) {
        SmaugtPolynomial entry;
        packing_read(entry.at, bytes + i * size, parameters->key_bits);
        smaugt_transform(&matrix[i], &entry);
    }
}

/* Reads `size` bytes for each polynomial of a vector, from the streams 0, step, 2 * step and so on. */
static void read_for_vector(const SmaugtParameters *parameters, void *out, size_t size, const uint8_t *seed,
                            size_t step, size_t number_bytes)
{
    uint16_t numbers[SMAUGT_MAX_RANK];
    for (size_t i = 0; i < SMAUGT_MAX_RANK; i++)
        numbers[i] = i * step;
    Streams streams = {KECCAK_SHAKE256_RATE, seed, SMAUGT_SEED_BYTES, number_bytes};
    streams_read(&streams, out, size, numbers, parameters->rank);
}

/* The stream of one polynomial of s. The upper half of the sign bytes goes unused. */
typedef struct {
    uint16_t words[SHUFFLE_WORDS];
    uint8_t signs[64];
} Shuffle;

/* Figure 2 draws a number below 256 - i as the upper half of word * (256 - i), unless the lower half is less than this.
 */
#define THRESHOLD(i) (65536 % (SMAUGT_DEGREE - (i)))
#define THRESHOLDS_4(i) THRESHOLD(i), THRESHOLD((i) + 1), THRESHOLD((i) + 2), THRESHOLD((i) + 3)
#define THRESHOLDS_16(i) THRESHOLDS_4(i), THRESHOLDS_4((i) + 4), THRESHOLDS_4((i) + 8), THRESHOLDS_4((i) + 12)
#define THRESHOLDS_64(i) THRESHOLDS_16(i), THRESHOLDS_16((i) + 16), THRESHOLDS_16((i) + 32), THRESHOLDS_16((i) + 48)
static const uint16_t thresholds[] = {THRESHOLDS_64(0), THRESHOLDS_64(64), THRESHOLDS_64(128), THRESHOLDS_64(192)};

CPU_INLINE bool is_biased(uint16_t word, uint16_t i)
{
    return (uint16_t)(word * (uint16_t)(SMAUGT_DEGREE - i)) < thresholds[i];
}

/* Which words are refused says nothing about those that are kept. The spare words run out with a probability below
 * 2^-200, so the second stream that the authors' code would then open is left out. */
CPU_INLINE void replace_biased(uint16_t *words)
{
    uint16_t any = 0;
    for (uint16_t i = 0; i < (uint16_t)SMAUGT_DEGREE; i++)
        any |= is_biased(words[i], i);
    if (!secret_reveal(any))
        return;
    for (uint16_t i = 0, spare = SMAUGT_DEGREE; i < (uint16_t)SMAUGT_DEGREE; i++) {
        while (secret_reveal(is_biased(words[i], i)) && spare < SHUFFLE_WORDS)
            words[i] = words[spare++];
    }
}

CPU_INLINE void shuffle_ternary(int16_t *restrict out, Shuffle *restrict stream, unsigned weight)
{
    replace_biased(stream->words);
    for (uint16_t i = 0; i < (uint16_t)SMAUGT_DEGREE; i++)
        out[i] = (int16_t)((uint32_t)stream->words[i] * (uint16_t)(SMAUGT_DEGREE - i) >> 16);
    int zeros_left = SMAUGT_DEGREE - (int)weight;
    for (size_t i = 0; i < SMAUGT_DEGREE; i++) {
        int is_zero = (out[i] - zeros_left) >> 31;
        zeros_left += is_zero;
        out[i] = (int16_t)is_zero;
    }
    for (size_t row = 0; row < 16; row++) {
        const uint8_t *signs = stream->signs + row / 8 * 16;
        int16_t bit = (int16_t)(1 << row % 8);
#pragma GCC unroll 1
        for (size_t i = 0; i < 16; i++) {
            int16_t negative = (int16_t)((int16_t)((signs[i] & bit) - 1) >> 15);
            out[16 * row + i] = (int16_t)(~out[16 * row + i] & (negative | 1));
        }
    }
}

CPU_INLINE void sample_secret(const SmaugtParameters *parameters, SmaugtPolynomial *secret, const uint8_t *seed)
{
    Shuffle streams[SMAUGT_MAX_RANK];
    read_for_vector(parameters, streams, sizeof *streams, seed, parameters->rank, 2);
    for (size_t i = 0; i < parameters->rank; i++)
        shuffle_ternary(secret[i].at, &streams[i], parameters->weight);
}
CPU_KERNEL_WIDE(smaugt_sample_secret, sample_secret,
                (const SmaugtParameters *parameters, SmaugtPolynomial *secret, const uint8_t *seed),
                (parameters, secret, seed))

/* Exchanges the bits under the mask with those `distance` above them. */
CPU_INLINE uint64_t swap_bits(uint64_t word, uint64_t mask, unsigned distance)
{
    uint64_t difference = (word ^ word >> distance) & mask;
    return word ^ difference ^ difference << distance;
}

/* Bit j of byte i becomes bit i of byte j. */
CPU_INLINE uint64_t transpose_bits(uint64_t word)
{
    return swap_bits(swap_bits(swap_bits(word, 0x00aa00aa00aa00aa, 7), 0x0000cccc0000cccc, 14), 0xf0f0f0f0, 28);
}

/* Ten bytes serve eight coefficients, a bit of each byte for each. Nine of those bits are compared with the cumulative
 * table, and the last is the sign. */
CPU_INLINE void make_gaussian(int16_t *restrict out, const uint8_t *restrict bytes)
{
    union {
        uint64_t words[2 * GROUPS];
        uint8_t bytes[2][SMAUGT_DEGREE];
    } bits;
    for (size_t group = 0; group < GROUPS; group++) {
        const uint8_t *from = bytes + group * ERROR_BITS;
        memcpy(&bits.words[group], from, sizeof *bits.words);
        bits.words[GROUPS + group] = from[8] | from[9] << 8;
    }
    for (size_t i = 0; i < 2 * GROUPS; i++)
        bits.words[i] = transpose_bits(bits.words[i]);
    for (size_t i = 0; i < SMAUGT_DEGREE; i++) {
        int16_t value = (int16_t)(bits.bytes[0][i] | (bits.bytes[1][i] & 1) << 8);
        int16_t magnitude = (int16_t)((value >= 191) + (value >= 438) + (value >= 505));
        out[i] = (int16_t)(magnitude * (1 - (bits.bytes[1][i] & 2)));
    }
}

CPU_INLINE void sample_error(const SmaugtParameters *parameters, SmaugtPolynomial *error, const uint8_t *seed)
{
    uint8_t bytes[SMAUGT_MAX_RANK][GROUPS * ERROR_BITS];
    read_for_vector(parameters, bytes, sizeof *bytes, seed, parameters->rank, 1);
    for (size_t i = 0; i < parameters->rank; i++)
        make_gaussian(error[i].at, bytes[i]);
}
CPU_KERNEL_WIDE(smaugt_sample_error, sample_error,
                (const SmaugtParameters *parameters, SmaugtPolynomial *error, const uint8_t *seed),
                (parameters, error, seed))

/* Each sign has probability 1/4 with two bits, 1/8 with three, and 3/16 with four. */
CPU_INLINE int16_t make_sparse(int16_t bits, unsigned count)
{
    if (count == 2)
        return (int16_t)((bits & 1) - (bits >> 1));
    if (count == 3)
        return (int16_t)((bits & bits >> 1 & 1) * (1 - (bits >> 1 & 2)));
    return (int16_t)(((bits | bits >> 1) & bits >> 2 & 1) * (1 - (bits >> 2 & 2)));
}

CPU_INLINE void sample_ephemeral(const SmaugtParameters *parameters, SmaugtPolynomial *ephemeral, const uint8_t *seed)
{
    unsigned width = parameters->ephemeral_bits;
    uint8_t bytes[SMAUGT_MAX_RANK * GROUPS * MAX_EPHEMERAL_BITS];
    read_for_vector(parameters, bytes, packing_bytes(width), seed, 1, 1);
    for (size_t i = 0; i < parameters->rank; i++) {
        int16_t *out = ephemeral[i].at;
        packing_read(out, bytes + i * packing_bytes(width), width);
        for (size_t j = 0; j < SMAUGT_DEGREE; j++)
            out[j] = make_sparse(out[j], width);
    }
}
CPU_KERNEL_WIDE(smaugt_sample_ephemeral, sample_ephemeral,
                (const SmaugtParameters *parameters, SmaugtPolynomial *ephemeral, const uint8_t *seed),
                (parameters, ephemeral, seed))
