#include "schemes/cases.h"

#include "falcon/falcon.h"

const SchemeCase scheme_cases[] = {
    {"falcon-512", &falcon_512, "Falcon-512", "dd75c946fdedef4ec46a2bee7e10c65c9126f1a839b9ced6921fd45f7354b5cd",
     .public_head_bytes = 1},
    {"falcon-1024", &falcon_1024, "Falcon-1024", "036a0bf5260573cec44977284dfef756cd1143db9961b981bd1fb55828acb20d",
     .public_head_bytes = 1, .slow = true},
    {"falcon-padded-512", &falcon_padded_512, .public_head_bytes = 1, .slow = true},
    {"falcon-padded-1024", &falcon_padded_1024, .public_head_bytes = 1, .slow = true},
    {0},
};
