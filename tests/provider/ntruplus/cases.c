#include "schemes/cases.h"

#include "ntruplus/ntruplus.h"

const SchemeCase scheme_cases[] = {
    {"ntruplus-768", &ntruplus_768, "NTRU+768", "22c72039845361ff142273150a59785bada5146c04018ce0a8b67b99a647eaa8",
     .public_tail_bytes = 32},
    {"ntruplus-864", &ntruplus_864, "NTRU+864", "0c91227497480095a43403852b3a46e423356cdd00242d654001c3c1566de61c",
     .public_tail_bytes = 32},
    {"ntruplus-1152", &ntruplus_1152, "NTRU+1152", "2ddfc810c44f63f8d24086da7c33faf17d66c393f519a5b9cb76b0b7509464c3",
     .public_tail_bytes = 32},
    {0},
};
