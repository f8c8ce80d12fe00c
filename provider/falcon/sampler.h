/* SamplerZ (section 3.9.3). The only thing that steers it is whether a trial is accepted, which the specification makes
 * independent of centre and deviation.
 *
 * A trial's candidate does not depend on either, so candidates are prepared in batches. Each trial has the eight bytes
 * that BerExp might need, and compares them at once. */
#pragma once

#include "common/chacha.h"
#include "common/secret.h"
#include "falcon/fft.h"

#include <math.h>

enum { FALCON_TRIALS = CHACHA_BATCH_WORDS };

#define FALCON_SIGMA_MAX 1.8205

/* What the sampler needs of a deviation. */
typedef struct {
    double exponent_scale; /* 1 / (2 sigma'^2) */
    uint64_t acceptance;   /* 2^63 ccs */
} FalconLeaf;

/* The random words of a batch. */
typedef struct {
    FALCON_ALIGNED uint32_t base[3][FALCON_TRIALS]; /* u, from the top, in the low 24 bits; b is base[0]'s top bit */
    uint32_t uniform[2][FALCON_TRIALS];             /* BerExp's bytes, from the top */
} FalconTrialWords;

/* Starts as zeros, but for the stream's key. */
typedef struct {
    FALCON_ALIGNED double candidate[FALCON_TRIALS]; /* z */
    double base_exponent[FALCON_TRIALS];            /* z0^2 / (2 sigma_max^2) */
    uint64_t uniform[FALCON_TRIALS];
    size_t left; /* trials are used from the last to the first */
    ChaCha stream;
} FalconSampler;

void falcon_sampler_load(FalconSampler *sampler, const FalconTrialWords *words);
void falcon_sampler_refill(FalconSampler *sampler);

/* For an inverse deviation of at most 1 / sigma_min. */
CPU_INLINE FalconLeaf falcon_leaf(double inverse_sigma, double sigma_min)
{
    return (FalconLeaf){0.5 * inverse_sigma * inverse_sigma, (uint64_t)(int64_t)(inverse_sigma * sigma_min * 0x1p62)
                                                                 << 1};
}

/* Rounds down, except that an integer may give the one below it. A remainder of one suits both callers. */
CPU_INLINE double falcon_floor(double value)
{
    return value - 0.5 + FALCON_ROUNDER - FALCON_ROUNDER;
}

CPU_INLINE uint64_t falcon_high_product(uint64_t a, uint64_t b)
{
    return (uint64_t)((unsigned __int128)a * b >> 64);
}

/* About 2^64 ccs exp(-x): algorithm 13, and lines 1 to 4 of algorithm 14. */
CPU_INLINE uint64_t falcon_threshold(double x, uint64_t acceptance)
{
    static const uint64_t coefficients[] = {
        0x00000004741183A3, 0x00000036548CFC06, 0x0000024FDCBF140A, 0x0000171D939DE045, 0x0000D00CF58F6F84,
        0x000680681CF796E3, 0x002D82D8305B0FEA, 0x011111110E066FD0, 0x0555555555070F00, 0x155555555581FF00,
        0x400000000002B400, 0x7FFFFFFFFFFF4800, 0x8000000000000000,
    };
    /* The quotient is a little low, so that rounding never makes the remainder negative. */
    double halvings = falcon_floor(x * (M_LOG2E - 0x1p-48));
    uint64_t remainder = (uint64_t)(int64_t)((x - halvings * M_LN2) * 0x1p63) << 1;
    uint64_t y = coefficients[0];
#pragma GCC unroll 12
    for (size_t i = 1; i < sizeof coefficients / sizeof *coefficients; i++)
        y = coefficients[i] - falcon_high_product(remainder, y);
    y = (uint64_t)((unsigned __int128)acceptance * y >> 63);
    int64_t shift = (int64_t)halvings;
    return (2 * y - 1) >> ((shift | (63 - shift) >> 63) & 63);
}

/* Algorithm 15. Gives the centre less the integer drawn. */
CPU_INLINE double falcon_sample(FalconSampler *sampler, double centre, const FalconLeaf *leaf)
{
    double fraction = centre - falcon_floor(centre);
    for (;;) {
        if (__builtin_expect(sampler->left == 0, 0))
            falcon_sampler_refill(sampler);
        size_t trial = --sampler->left;
        double offset = fraction - sampler->candidate[trial];
        double x = offset * offset * leaf->exponent_scale - sampler->base_exponent[trial];
        if (secret_reveal(sampler->uniform[trial] < falcon_threshold(x, leaf->acceptance)))
            return offset;
    }
}
