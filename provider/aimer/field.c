#include "aimer/field.h"

CPU_INLINE void sum_rows(size_t words, AimerElement *sum, const AimerRow *list, size_t groups)
{
    for (size_t w = 0; w < words; w++) {
        AimerRow row = {0};
        for (size_t g = 0; g < groups; g++)
            for (size_t i = 0; i < AIMER_LANES; i++)
                row.lane[i] ^= list[g * words + w].lane[i];
        for (size_t i = 0; i < AIMER_LANES; i++)
            sum->word[w] ^= row.lane[i];
    }
}

AimerElement aimer_sum(size_t words, const AimerRow *list, size_t groups)
{
    AimerElement sum = {0};
    AIMER_SPECIALISE(sum_rows, words, &sum, list, groups);
    return sum;
}

void aimer_write_list(size_t words, uint8_t *out, const AimerRow *list, size_t groups)
{
    for (size_t g = 0; g < groups; g++, out += words * sizeof *list)
        for (size_t w = 0; w < words; w++, list++)
            for (size_t i = 0; i < AIMER_LANES; i++)
                memcpy(out + 8 * (i * words + w), &list->lane[i], 8);
}
