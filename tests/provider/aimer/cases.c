#include "schemes/cases.h"

#include "aimer/aimer.h"

const SchemeCase scheme_cases[] = {
    {"aimer-128f", &aimer_128f, "aimer128f", "bd2bf0e826d7f80a3110ea436437b425be521ef0724322e53543566f32a58291",
     .public_tail_bytes = 32},
    {"aimer-128s", &aimer_128s, "aimer128s", "8959b24dfa59a84f21e822db37bc89012319814478ab30be0471ef1b7924bfef",
     .public_tail_bytes = 32, .slow = true},
    {"aimer-192f", &aimer_192f, "aimer192f", "d54a9225e37bec1c21f398ba0f6fd2d3400d0a4e7e42578b5b1ac892d5824e7b",
     .public_tail_bytes = 48, .slow = true},
    {"aimer-192s", &aimer_192s, "aimer192s", "826ac0f6e10c6ac30fe50b1048ecf4d5f6c7ecbf9a15a20755cf109d61783f17",
     .public_tail_bytes = 48, .slow = true},
    {"aimer-256f", &aimer_256f, "aimer256f", "dff42effc0d43985f3e763c03ba442fe04aa7d5e5341c15e0cb94e0b0b6456e4",
     .public_tail_bytes = 64},
    {"aimer-256s", &aimer_256s, "aimer256s", "ca00d1362544b5555343a5927cc12f1aee90489c6b734ce7ff80a5027fd0f916",
     .public_tail_bytes = 64, .slow = true},
    {0},
};
