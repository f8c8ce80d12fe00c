#include "falcon/sampler.h"

enum { STEPS = 18, PART_MASK = 0xffffff };

/* RCDT of table 3.1, each entry as three parts of 24 bits, from the top. */
static const int32_t reverse_cumulative[STEPS][3] = {
    {0xa3f7f4, 0x2ed3ac, 0x391802}, {0x54d32b, 0x181f3f, 0x7ddb82}, {0x227dcd, 0xd09348, 0x29c1ff},
    {0x0ad175, 0x4377c7, 0x994ae4}, {0x029584, 0x6caef3, 0x3f1f6f}, {0x00774a, 0xc754ed, 0x74bd5f},
    {0x001024, 0xdd542b, 0x776ae4}, {0x0001a1, 0xffdc65, 0xad63da}, {0x00001f, 0x80d88a, 0x7b6428},
    {0x000001, 0xc3fdb2, 0x040c69}, {0x000000, 0x12cf24, 0xd031fb}, {0x000000, 0x00949f, 0x8b091f},
    {0x000000, 0x000366, 0x5da998}, {0x000000, 0x00000e, 0xbf6ebb}, {0x000000, 0x000000, 0x2f5d7e},
    {0x000000, 0x000000, 0x007098}, {0x000000, 0x000000, 0x0000c6}, {0x000000, 0x000000, 0x000001},
};

/* By way of a signed word, which every vector unit converts. */
CPU_INLINE double from_word(uint32_t word)
{
    return (int32_t)(word ^ 0x80000000) + 0x1p31;
}

/* Algorithm 12, and lines 5 and 6 of algorithm 15. */
CPU_INLINE void load(FalconSampler *restrict sampler, const FalconTrialWords *restrict words)
{
    for (size_t i = 0; i < FALCON_TRIALS; i++) {
        int32_t base = 0;
#pragma GCC unroll 18
        for (size_t step = 0; step < STEPS; step++) {
            int32_t borrow = 0;
#pragma GCC unroll 3
            for (int part = 2; part >= 0; part--)
                borrow = ((int32_t)(words->base[part][i] & PART_MASK) - reverse_cumulative[step][part] + borrow) >> 31;
            base -= borrow;
        }
        int32_t upward = (int32_t)words->base[0][i] >> 31;
        sampler->candidate[i] = -(base ^ upward);
        sampler->allowance[i] = base * base * (0.5 / (FALCON_SIGMA_MAX * FALCON_SIGMA_MAX));
    }
    /* U is the middle of one of 2^64 equal intervals, so never zero. */
    for (size_t i = 0; i < FALCON_TRIALS; i++) {
        double uniform = from_word(words->uniform[0][i]) * 0x1p-32 + (from_word(words->uniform[1][i]) + 0.5) * 0x1p-64;
        sampler->allowance[i] -= falcon_logarithm(uniform);
    }
    sampler->left = FALCON_TRIALS;
}
CPU_KERNEL_WIDE(falcon_sampler_load, load, (FalconSampler * sampler, const FalconTrialWords *words), (sampler, words))

void falcon_sampler_refill(FalconSampler *sampler)
{
    FalconTrialWords words;
    chacha_fill(&sampler->stream, (uint32_t *)&words, sizeof words / sizeof(uint32_t));
    falcon_sampler_load(sampler, &words);
}
