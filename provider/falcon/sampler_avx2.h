/* falcon_sample_both without its unpredictable branches. The next few trials are judged for both centres at once; the
 * first centre takes the first trial that it accepts, and the second the first after that. Only those two places are
 * made public, which is what the portable loop shows as well. */
#pragma once

#include "falcon/sampler.h"

#ifdef CPU_HAS_AVX2_CODE
#include <immintrin.h>

enum { FALCON_WINDOW = 8 }; /* holds two accepted trials 99 times in 100 */

/* Bit i is set where the window's trial i is accepted. */
CPU_INLINE CPU_AVX2 unsigned falcon_judge(const FalconSampler *sampler, size_t start, double fraction,
                                          const FalconLeaf *leaf)
{
    unsigned accepted = 0;
    for (size_t i = 0; i < FALCON_WINDOW; i += 4) {
        __m256d offset = fraction - _mm256_loadu_pd(sampler->candidate + start + i);
        __m256d room = _mm256_loadu_pd(sampler->allowance + start + i) - leaf->penalty;
        accepted |=
            (unsigned)_mm256_movemask_pd(_mm256_cmp_pd(offset * offset * leaf->exponent_scale, room, _CMP_LT_OQ)) << i;
    }
    return accepted;
}

/* 32 if there is none. */
CPU_INLINE CPU_AVX2 unsigned falcon_first_accepted(unsigned accepted)
{
    unsigned place = _tzcnt_u32(accepted);
    secret_publish(&place, sizeof place);
    return place;
}

static inline CPU_AVX2 Complex falcon_sample_both_avx2(FalconSampler *sampler, Complex centre, const FalconLeaf *leaf)
{
    if (__builtin_expect(sampler->left >= FALCON_WINDOW, 1)) {
        size_t start = FALCON_TRIALS - sampler->left;
        Complex fraction = {falcon_fraction(centre.real), falcon_fraction(centre.imaginary)};
        unsigned for_real = falcon_judge(sampler, start, fraction.real, leaf);
        unsigned for_imaginary = falcon_judge(sampler, start, fraction.imaginary, leaf);
        unsigned first = falcon_first_accepted(for_real);
        /* x ^ -x has the bits above the lowest one of x. */
        unsigned second = falcon_first_accepted(for_imaginary & (for_real ^ -for_real));
        if (__builtin_expect(second < FALCON_WINDOW, 1)) {
            sampler->left -= second + 1;
            return (Complex){fraction.real - sampler->candidate[start + first],
                             fraction.imaginary - sampler->candidate[start + second]};
        }
    }
    return falcon_sample_both(sampler, centre, leaf);
}
#endif
