#include "schemes/cases.h"

#include "smaugt/smaugt.h"

const SchemeCase scheme_cases[] = {
    {"smaug-t1", &smaugt_1, .public_tail_bytes = 672},
    {"smaug-t3", &smaugt_3, .public_tail_bytes = 1088, .slow = true},
    {"smaug-t5", &smaugt_5, .public_tail_bytes = 1440, .slow = true},
    {"timer", &smaugt_timer, .public_tail_bytes = 672},
    {0},
};
