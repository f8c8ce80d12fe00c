#include "schemes/cases.h"

#include "ntruplus/ntruplus.h"

const SchemeCase scheme_cases[] = {
    {"ntruplus-768", &ntruplus_768, .public_tail_bytes = 32},
    {"ntruplus-864", &ntruplus_864, .public_tail_bytes = 32},
    {"ntruplus-1152", &ntruplus_1152, .public_tail_bytes = 32, .slow = true},
    {0},
};
