#include "schemes/cases.h"

#include "hqc/hqc.h"

const SchemeCase scheme_cases[] = {
    {"hqc-1", &hqc_1, "HQC-1", "f4135530c7c6bab0d2a49eca78118310c06721518d8df3774cc5201e66ae9cd2",
     .public_head_bytes = 2241},
    {"hqc-3", &hqc_3, "HQC-3", "edbb4725ddc4e882fea460c9d04ca6499266be3d6cacd2909c05c744fc45901b",
     .public_head_bytes = 4514, .slow = true},
    {"hqc-5", &hqc_5, "HQC-5", "68d45adf1528f09554c452a5cde29929f73369b1d5374835252118c55541af5a",
     .public_head_bytes = 7237, .slow = true},
    {0},
};
