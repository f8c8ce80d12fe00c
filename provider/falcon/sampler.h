/* SamplerZ (section 3.9.3). It branches only on whether a trial is accepted, which the specification makes
 * independent of centre and deviation.
 *
 * BerExp (algorithm 14) accepts a trial where a uniform U lies below ccs exp(-x). Here the same comparison is made
 * between the logarithms, with the terms of x sorted by what they depend on:
 *
 *     (z - r)^2 / (2 sigma'^2) - ln ccs  <  z0^2 / (2 sigma_max^2) - ln U
 *
 * The right side and z depend on random bytes alone, so they are prepared in batches, and little is left for the chain
 * in which each sample waits for the one before. */
#pragma once

#include "common/chacha.h"
#include "common/secret.h"
#include "falcon/fft.h"
#include "falcon/logarithm.h"

enum { FALCON_TRIALS = CHACHA_BATCH_WORDS };

#define FALCON_SIGMA_MAX 1.8205

/* Values precomputed from a standard deviation. */
typedef struct {
    double exponent_scale; /* 1 / (2 sigma'^2) */
    double penalty;        /* -ln ccs */
} FalconLeaf;

/* The random words of a batch. */
typedef struct {
    FALCON_ALIGNED uint32_t base[3][FALCON_TRIALS]; /* u, from the top, in the low 24 bits; b is base[0]'s top bit */
    uint32_t uniform[2][FALCON_TRIALS];             /* U, from the top */
} FalconTrialWords;

/* Starts as zeros, but for the stream's key. */
typedef struct {
    FALCON_ALIGNED double candidate[FALCON_TRIALS]; /* z */
    double allowance[FALCON_TRIALS];                /* the right side above */
    size_t left;                                    /* trials not yet used, which are the last ones */
    ChaCha stream;
} FalconSampler;

void falcon_sampler_load(FalconSampler *sampler, const FalconTrialWords *words);
void falcon_sampler_refill(FalconSampler *sampler);

/* From 1 / sigma'^2, for a deviation between sigma_min and sigma_max. */
CPU_INLINE FalconLeaf falcon_leaf(double inverse_variance, double sigma_min)
{
    return (FalconLeaf){0.5 * inverse_variance, -0.5 * falcon_logarithm(inverse_variance * (sigma_min * sigma_min))};
}

/* The fractional part. For an integer it is zero or one, and the sampler's distribution is the same for both. */
CPU_INLINE double falcon_fraction(double value)
{
    return value - (value - 0.5 + FALCON_ROUNDER - FALCON_ROUNDER);
}

/* Algorithm 15. Returns the centre minus the integer drawn. */
CPU_INLINE double falcon_sample(FalconSampler *sampler, double centre, const FalconLeaf *leaf)
{
    double fraction = falcon_fraction(centre);
    for (;;) {
        if (__builtin_expect(sampler->left == 0, 0))
            falcon_sampler_refill(sampler);
        size_t trial = FALCON_TRIALS - sampler->left--;
        double offset = fraction - sampler->candidate[trial];
        if (secret_reveal(offset * offset * leaf->exponent_scale < sampler->allowance[trial] - leaf->penalty))
            return offset;
    }
}

/* The real part, then the imaginary part. */
CPU_INLINE Complex falcon_sample_both(FalconSampler *sampler, Complex centre, const FalconLeaf *leaf)
{
    double real = falcon_sample(sampler, centre.real, leaf);
    return (Complex){real, falcon_sample(sampler, centre.imaginary, leaf)};
}
