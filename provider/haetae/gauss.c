/* A trial has 2 bytes that choose x from a narrow Gaussian, 6 that decide on acceptance, and 9 of a fraction f. Its
 * candidate is x * 2^72 + f.
 *
 * Trials are read straight from the interleaved Keccak states, one stream to a vector lane. Acceptance is estimated in
 * floating point, and the rare block in which an estimate is too close to call is decided again with integers. Since
 * the deciding bytes are uniform, that is as likely for every candidate, about once in 2^42 trials. */
#include "haetae/gauss.h"

#include "common/cpu.h"
#include "common/secret.h"
#include "common/streams.h"

#include <math.h>
#include <string.h>

enum {
    BLOCK_WORDS = KECCAK_SHAKE256_RATE / 8,
    MAX_TRIALS = HAETAE_BLOCK_TRIALS * KECCAK_MAX_WAYS,
    STEPS = 64,
    TERMS = 8,
    /* The estimate and the integer result differ by less than 4. */
    MARGIN = 32,
};

/* The cumulative distribution of x, out of 2^16. */
static const uint16_t steps[STEPS] = {
    3266,  6520,  9748,  12938, 16079, 19159, 22168, 25096, 27934, 30674, 33309, 35833, 38241, 40531, 42698, 44742,
    46663, 48460, 50135, 51690, 53128, 54454, 55670, 56781, 57794, 58712, 59541, 60287, 60956, 61554, 62085, 62556,
    62972, 63337, 63657, 63936, 64178, 64388, 64569, 64724, 64857, 64970, 65066, 65148, 65216, 65273, 65321, 65361,
    65394, 65422, 65444, 65463, 65478, 65490, 65500, 65508, 65514, 65519, 65523, 65527, 65529, 65531, 65533, 65534,
};

/* The polynomial of section 5.1.1 for exp(-e), highest term first: each coefficient, and its bits after the point. */
static const struct {
    int64_t value;
    int point;
} terms[TERMS] = {
    {-0xB6C6340925AE, 60}, {0xB4BD4DF85227, 57}, {-0x887F727491E2, 54}, {0xAAAA643C7E8D, 52},
    {-0xAAAAA98179E6, 50}, {0xFFFFFFFB2E7A, 49}, {-0xFFFFFFFFF85F, 48}, {0xFFFFFFFFFFFC, 48},
};

/* Compares as signed numbers, which every vector unit can. */
CPU_INLINE int16_t choose_whole(uint16_t random)
{
    int16_t whole = 0;
#pragma GCC unroll 64
    for (size_t i = 0; i < STEPS; i++)
        whole = (int16_t)(whole + ((int16_t)(random ^ 0x8000) > (int16_t)(steps[i] ^ 0x8000)));
    return whole;
}

/* The candidate without its last 16 bits, rounded. `fraction` has the upper 64 bits of f. */
CPU_INLINE uint64_t magnitude_of(uint64_t whole, uint64_t fraction)
{
    return ((whole << 57 | fraction >> 7) + 1) >> 1;
}

static int64_t shift_rounded(__int128 value, int count)
{
    return (int64_t)((value + (INT64_C(1) << count >> 1)) >> count);
}

bool haetae_accepts_exactly(const uint8_t trial[HAETAE_TRIAL_BYTES])
{
    typedef unsigned __int128 Wide;
    uint64_t whole = choose_whole(trial[0] | trial[1] << 8), decider = 0;
    Wide fraction = 0;
    memcpy(&decider, trial + 2, 6);
    memcpy(&fraction, trial + 8, 9);

    /* (candidate^2 - x^2 * 2^144) / 2^72, with f in two halves. */
    Wide upper = fraction >> 36, lower = fraction & ((UINT64_C(1) << 36) - 1);
    Wide excess = 2 * fraction * whole + upper * upper + (((upper * lower << 37) + lower * lower) >> 72);
    int64_t exponent = shift_rounded((__int128)excess, 33), chance = terms[0].value;
    for (size_t i = 1; i < TERMS; i++) {
        chance = shift_rounded((__int128)chance * exponent, 48);
        chance = shift_rounded(chance, terms[i - 1].point - terms[i].point) + terms[i].value;
    }
    /* Zero has no sign, so it is kept half as often. */
    return ((int64_t)(decider & ~UINT64_C(1)) < chance) &
           ((magnitude_of(whole, (uint64_t)(fraction >> 8)) != 0) | (decider & 1));
}

/* The eight bytes from an offset on, of the stream whose first word is given. */
CPU_INLINE uint64_t bytes_at(const uint64_t *words, size_t ways, size_t offset)
{
    const uint64_t *word = words + offset / 8 * ways;
    unsigned shift = offset % 8 * 8;
    return shift == 0 ? *word : word[0] >> shift | word[ways] << (64 - shift);
}

CPU_INLINE size_t trial_offset(size_t trial)
{
    return 6 + trial * HAETAE_TRIAL_BYTES;
}

static void decide_exactly(HaetaeTrials *out, const uint64_t *words, size_t ways)
{
    for (size_t way = 0; way < ways; way++) {
        uint64_t stream[BLOCK_WORDS + 1];
        for (size_t i = 0; i <= BLOCK_WORDS; i++)
            stream[i] = words[i * ways + way];
        for (size_t trial = 0; trial < HAETAE_BLOCK_TRIALS; trial++)
            out->accepted[trial * ways + way] = haetae_accepts_exactly((uint8_t *)stream + trial_offset(trial));
    }
}

typedef union {
    double value;
    uint64_t bits;
} Double;

/* integer * unit, for an integer below 2^52 and a power of two. AVX2 has no instruction for the conversion. */
CPU_INLINE double scaled(uint64_t integer, double unit)
{
    Double offset = {0x1p52 * unit};
    return (Double){.bits = offset.bits | integer}.value - offset.value;
}

CPU_INLINE uint64_t is_negative(double value)
{
    return (Double){value}.bits >> 63;
}

/* The chance of acceptance, out of 2^48. */
CPU_INLINE double estimate_chance(uint64_t whole, uint64_t fraction)
{
    double part = scaled(fraction >> 12, 0x1p-52), exponent = part * (scaled(whole, 0x1p-8) + part * 0x1p-9);
    double chance = 0;
#pragma GCC unroll 8
    for (size_t i = 0; i < TERMS; i++) {
        double term = (double)terms[i].value / (1 << (terms[i].point - 48));
        chance = i == 0 ? term : chance * exponent + term;
    }
    return chance;
}

CPU_INLINE void run_trials(HaetaeTrials *restrict out, const uint64_t *restrict words, size_t ways)
{
    _Alignas(64) uint64_t heads[MAX_TRIALS], fractions[MAX_TRIALS];
    _Alignas(64) int16_t wholes[MAX_TRIALS];
    size_t count = HAETAE_BLOCK_TRIALS * ways;
#pragma GCC unroll 8
    for (size_t trial = 0; trial < HAETAE_BLOCK_TRIALS; trial++) {
#pragma GCC unroll 1
        for (size_t way = 0; way < ways; way++) {
            heads[trial * ways + way] = bytes_at(words + way, ways, trial_offset(trial));
            fractions[trial * ways + way] = bytes_at(words + way, ways, trial_offset(trial) + 9);
        }
    }
    for (size_t i = 0; i < count; i++)
        wholes[i] = choose_whole((uint16_t)heads[i]);
    uint64_t doubtful = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t whole = (uint16_t)wholes[i];
        double shortfall = scaled(heads[i] >> 16, 1) - estimate_chance(whole, fractions[i]);
        out->magnitudes[i] = magnitude_of(whole, fractions[i]);
        out->accepted[i] = is_negative(shortfall);
        doubtful |= is_negative(fabs(shortfall) - MARGIN) | (out->magnitudes[i] - 1) >> 63;
    }
    if (secret_reveal(doubtful))
        decide_exactly(out, words, ways);
    secret_publish(out->accepted, sizeof out->accepted);
}

CPU_VARIANT(trials_portable, , run_trials, (HaetaeTrials * out, const uint64_t *words), (out, words, 4))
CPU_VARIANT(trials_avx2, CPU_AVX2, run_trials, (HaetaeTrials * out, const uint64_t *words), (out, words, 4))
CPU_VARIANT(trials_avx512, CPU_AVX512, run_trials, (HaetaeTrials * out, const uint64_t *words), (out, words, 8))

void haetae_run_trials(HaetaeTrials *out, const uint64_t *words)
{
    CPU_CHOOSE_WIDE(trials_portable, trials_avx2, trials_avx512)(out, words);
}

/* Appends one stream's accepted candidates to the `count` that it has, and gives the new count. */
static size_t keep_accepted(HaetaeGaussians *out, size_t count, const HaetaeTrials *trials, size_t way, size_t ways)
{
#pragma GCC unroll 8
    for (size_t trial = 0; trial < HAETAE_BLOCK_TRIALS; trial++) {
        out->magnitudes[count] = trials->magnitudes[trial * ways + way];
        count += trials->accepted[trial * ways + way];
    }
    return count;
}

void haetae_sample_gaussians(HaetaeGaussians *out, const uint8_t *seed, unsigned first)
{
    size_t ways = streams_ways(), counts[KECCAK_MAX_WAYS] = {0}, unfinished = ways;
    _Alignas(64) uint64_t words[(1 + 25) * KECCAK_MAX_WAYS], *lanes = words + ways;
    uint16_t numbers[KECCAK_MAX_WAYS];
    for (size_t way = 0; way < KECCAK_MAX_WAYS; way++)
        numbers[way] = first + way;
    streams_start(&(Streams){KECCAK_SHAKE256_RATE, seed, HAETAE_LONG_SEED_BYTES, 2}, lanes, numbers, ways);

    for (size_t block = 0; unfinished > 0; block++) {
        HaetaeTrials trials;
        memcpy(words, words + BLOCK_WORDS * ways, ways * sizeof *words);
        keccak_permute_batch(lanes, ways);
        haetae_run_trials(&trials, words);
        /* A stream begins with the signs, which fill the place of two trials. */
        for (size_t way = 0; block == 0 && way < ways; way++) {
            for (size_t i = 0; i < sizeof out->signs / sizeof *lanes; i++)
                memcpy(out[way].signs + i * sizeof *lanes, &lanes[i * ways + way], sizeof *lanes);
            trials.accepted[way] = trials.accepted[ways + way] = 0;
        }
        for (size_t way = 0; way < ways; way++) {
            if (counts[way] > HAETAE_DEGREE)
                continue;
            counts[way] = keep_accepted(&out[way], counts[way], &trials, way, ways);
            unfinished -= counts[way] > HAETAE_DEGREE;
        }
    }
}
