/* The rare paths of HAETAE's sampler and coder, which whole signatures hardly ever take. */
#include "common/cpu.h"
#include "common/streams.h"
#include "haetae/gauss.h"
#include "haetae/rans.h"
#include "schemes/random.h"

#include <glib.h>
#include <math.h>

enum { BLOCK_WORDS = KECCAK_SHAKE256_RATE / 8, FIRST_TRIAL = 6, DECIDER = 2, DECIDER_BYTES = 6, FRACTION = 8 };

/* Puts one trial among random ones, checks all their decisions against the exact ones, and gives that trial's. */
static bool decide_in_block(const uint8_t trial[HAETAE_TRIAL_BYTES], TestRandom *source)
{
    uint8_t streams[KECCAK_MAX_WAYS][8 * (BLOCK_WORDS + 1)];
    uint64_t words[(BLOCK_WORDS + 1) * KECCAK_MAX_WAYS];
    size_t ways = streams_ways(), chosen_way = random_below(source, ways);
    size_t chosen = random_below(source, HAETAE_BLOCK_TRIALS);
    random_bytes(source, streams, sizeof streams);
    memcpy(&streams[chosen_way][FIRST_TRIAL + chosen * HAETAE_TRIAL_BYTES], trial, HAETAE_TRIAL_BYTES);
    for (size_t i = 0; i < (BLOCK_WORDS + 1) * ways; i++)
        memcpy(&words[i], &streams[i % ways][i / ways * 8], sizeof *words);

    HaetaeTrials trials;
    haetae_run_trials(&trials, words);
    for (size_t i = 0; i < HAETAE_BLOCK_TRIALS * ways; i++) {
        const uint8_t *bytes = &streams[i % ways][FIRST_TRIAL + i / ways * HAETAE_TRIAL_BYTES];
        g_assert_cmpuint(trials.accepted[i], ==, haetae_accepts_exactly(bytes));
    }
    return trials.accepted[chosen * ways + chosen_way];
}

static int64_t first_refused_decider(uint8_t trial[HAETAE_TRIAL_BYTES])
{
    int64_t last_accepted = 0;
    for (int bit = 8 * DECIDER_BYTES - 1; bit >= 0; bit--) {
        int64_t decider = last_accepted | INT64_C(1) << bit;
        memcpy(trial + DECIDER, &decider, DECIDER_BYTES);
        last_accepted = haetae_accepts_exactly(trial) ? decider : last_accepted;
    }
    return last_accepted + 1;
}

static void test_close_trials(void)
{
    static const int offsets[] = {-40, -34, -3, -2, -1, 0, 1, 2, 34, 40};
    TestRandom source = random_from_number(41);
    for (unsigned round = 0; round < 300; round++) {
        uint8_t trial[HAETAE_TRIAL_BYTES];
        cpu_set_level(round % (cpu_best_level() + 1));
        random_bytes(&source, trial, sizeof trial);
        if (round % 10 == 0)
            trial[0] = trial[1] = 0xff;
        int64_t edge = first_refused_decider(trial);

        /* The polynomial stands for exp(-f (2x + f) / 512). Where x is at its largest, 64, that is easy to check. */
        uint64_t upper;
        memcpy(&upper, trial + FRACTION + 1, sizeof upper);
        double fraction = (double)upper * 0x1p-64;
        if (round % 10 == 0)
            g_assert_cmpfloat_with_epsilon(edge * 0x1p-48, exp(-fraction * (128 + fraction) / 512), 1e-11);

        for (size_t i = 0; i < G_N_ELEMENTS(offsets); i++) {
            int64_t decider = edge + offsets[i];
            memcpy(trial + DECIDER, &decider, DECIDER_BYTES);
            g_assert_cmpint(decide_in_block(trial, &source), ==, offsets[i] < 0);
        }
    }
}

static void test_zero_is_kept_half_as_often(void)
{
    TestRandom source = random_from_number(42);
    for (CpuLevel level = CPU_LEVEL_PORTABLE; level <= cpu_best_level(); level++) {
        cpu_set_level(level);
        g_assert_false(decide_in_block((uint8_t[HAETAE_TRIAL_BYTES]){0}, &source));
        g_assert_true(decide_in_block((uint8_t[HAETAE_TRIAL_BYTES]){[DECIDER] = 1}, &source));
        g_assert_true(decide_in_block((uint8_t[HAETAE_TRIAL_BYTES]){[FRACTION + 1] = 0x80}, &source));
    }
}

/* Works on a copy of just that size, so that the sanitizer sees a read past its end. */
static bool decodes_to(const HaetaeCoder *coder, const uint8_t *bytes, size_t size, const HaetaePolynomial *expected)
{
    g_autofree uint8_t *copy = g_memdup2(bytes, size);
    HaetaePolynomial first, second;
    if (!haetae_rans_decode(&(HaetaeCode){coder, copy, size, &first, 1}, &(HaetaeCode){coder, copy, size, &second, 1}))
        return false;
    g_assert_cmpmem(&first, sizeof first, expected, sizeof *expected);
    g_assert_cmpmem(&second, sizeof second, expected, sizeof *expected);
    return true;
}

/* Uniform values are mostly rare symbols, which move two bytes at a time. */
static void check_code(const HaetaeCoder *coder, TestRandom *source)
{
    HaetaePolynomial values;
    uint8_t code[3 * HAETAE_DEGREE] = {0};
    for (size_t i = 0; i < HAETAE_DEGREE; i++)
        values.at[i] = (int16_t)((int)random_below(source, 2 * coder->reach + 1) - coder->reach);
    size_t size = haetae_rans_encode(coder, code, sizeof code, &values, 1);
    g_assert_true(decodes_to(coder, code, size, &values));
    const size_t wrong[] = {0, 3, 4, size - 1, size + 1};
    for (size_t i = 0; i < G_N_ELEMENTS(wrong); i++)
        g_assert_false(decodes_to(coder, code, wrong[i], &values));
    g_assert_cmpuint(haetae_rans_encode(coder, code, size - 1, &values, 1), ==, 0);

    for (int sign = -1; sign <= 1; sign += 2) {
        values.at[random_below(source, HAETAE_DEGREE)] = (int16_t)(sign * (coder->reach + 1));
        g_assert_cmpuint(haetae_rans_encode(coder, code, sizeof code, &values, 1), ==, 0);
    }
}

static void test_codes(void)
{
    TestRandom source = random_from_number(43);
    g_autofree HaetaeCoder *coder = g_new(HaetaeCoder, 1);
    for (unsigned round = 0; round < 300; round++) {
        const HaetaeParameters *set = &haetae_sets[round % HAETAE_SETS];
        haetae_rans_prepare(coder, round % 2 ? &set->hint : &set->response);
        check_code(coder, &source);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/gauss/close-trials", test_close_trials);
    g_test_add_func("/gauss/zero", test_zero_is_kept_half_as_often);
    g_test_add_func("/rans/codes", test_codes);
    return g_test_run();
}
