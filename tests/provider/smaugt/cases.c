#include "schemes/cases.h"

#include "smaugt/smaugt.h"

const SchemeCase scheme_cases[] = {
    {"smaug-t1", &smaugt_1, "smaugt_mode1", "eaa19060fed221b98ec04c204706ba3362141188cb336309768eca969bb6e5ff",
     .public_tail_bytes = 672},
    {"smaug-t3", &smaugt_3, "smaugt_mode3", "2bcec82347ba297fd70a035f3eeebdf1d7ed461161b5b2b6bda6df9ef5385099",
     .public_tail_bytes = 1088},
    {"smaug-t5", &smaugt_5, "smaugt_mode5", "0ff3723b1aa2c216d45af27b9051f8bdd2d7ccd46fab16ae0337b4d05d192e9e",
     .public_tail_bytes = 1440},
    {"timer", &smaugt_timer, "smaugt_modet", "d2586f7a71925060f86bef72ff87990d33c1c3c4feb78fa1aa1f55a5826a5993",
     .public_tail_bytes = 672},
    {0},
};
