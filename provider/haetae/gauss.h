/* The wide discrete Gaussian of section 5.1.1. Nothing about a sample shows in the time; only which trials are refused
 * does, and that is independent of the samples that are kept. */
#pragma once

#include "common/keccak.h"
#include "haetae/parameters.h"

enum { HAETAE_TRIAL_BYTES = 17, HAETAE_BLOCK_TRIALS = KECCAK_SHAKE256_RATE / HAETAE_TRIAL_BYTES };

/* One stream's output: HAETAE_DEGREE + 1 magnitudes, in units of sigma / 2^60, and a sign for all but the last. */
typedef struct {
    uint64_t magnitudes[HAETAE_DEGREE + HAETAE_BLOCK_TRIALS];
    uint8_t signs[HAETAE_DEGREE / 8];
} HaetaeGaussians;

/* Samples streams_ways() streams of a long seed, numbered from `first`. */
void haetae_sample_gaussians(HaetaeGaussians *out, const uint8_t *seed, unsigned first);

/* The trials in one block of several streams. Trial t of stream w is at t * ways + w. */
typedef struct {
    _Alignas(64) uint64_t magnitudes[HAETAE_BLOCK_TRIALS * KECCAK_MAX_WAYS];
    uint64_t accepted[HAETAE_BLOCK_TRIALS * KECCAK_MAX_WAYS]; /* 0 or 1 */
} HaetaeTrials;

/* Word i of stream w is at words[i * ways + w], with ways = streams_ways(). Word 0 is the last of the block before, in
 * whose last two bytes the first trial begins. */
void haetae_run_trials(HaetaeTrials *out, const uint64_t *words);

/* One trial, in the integer arithmetic that defines it. */
bool haetae_accepts_exactly(const uint8_t trial[HAETAE_TRIAL_BYTES]);
