#include "schemes/cases.h"

#include "aimer/aimer.h"

const SchemeCase scheme_cases[] = {
    {"aimer-128f", &aimer_128f, .public_tail_bytes = 32},
    {"aimer-128s", &aimer_128s, .public_tail_bytes = 32, .slow = true},
    {"aimer-192f", &aimer_192f, .public_tail_bytes = 48, .slow = true},
    {"aimer-192s", &aimer_192s, .public_tail_bytes = 48, .slow = true},
    {"aimer-256f", &aimer_256f, .public_tail_bytes = 64},
    {"aimer-256s", &aimer_256s, .public_tail_bytes = 64, .slow = true},
    {0},
};
