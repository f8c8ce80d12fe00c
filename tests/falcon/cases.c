#include "schemes/cases.h"

#include "falcon/falcon.h"

const SchemeCase scheme_cases[] = {
    {"falcon-512", &falcon_512, .public_head_bytes = 1},
    {"falcon-1024", &falcon_1024, .public_head_bytes = 1, .slow = true},
    {"falcon-padded-512", &falcon_padded_512, .public_head_bytes = 1, .slow = true},
    {"falcon-padded-1024", &falcon_padded_1024, .public_head_bytes = 1, .slow = true},
    {0},
};
