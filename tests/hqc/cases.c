#include "schemes/cases.h"

#include "hqc/hqc.h"

const SchemeCase scheme_cases[] = {
    {"hqc-1", &hqc_1, .public_head_bytes = 2241},
    {"hqc-3", &hqc_3, .public_head_bytes = 4514, .slow = true},
    {"hqc-5", &hqc_5, .public_head_bytes = 7237, .slow = true},
    {0},
};
