#include "schemes/cases.h"

#include "haetae/haetae.h"

const SchemeCase scheme_cases[] = {
    {"haetae-2", &haetae_2, .public_head_bytes = 992},
    {"haetae-3", &haetae_3, .public_head_bytes = 1472, .slow = true},
    {"haetae-5", &haetae_5, .public_head_bytes = 2080},
    {0},
};
