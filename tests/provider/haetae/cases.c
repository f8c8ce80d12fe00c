#include "schemes/cases.h"

#include "haetae/haetae.h"

const SchemeCase scheme_cases[] = {
    {"haetae-2", &haetae_2, "haetae_mode2", "8414c29dc5d24b548b748dfc4208796619877a7e2e7605da978a8875fa36951b",
     .public_head_bytes = 992},
    {"haetae-3", &haetae_3, "haetae_mode3", "7417b971ab5b28875479c8df3c70aca9d9d85e435b4473ace8347cac44081053",
     .public_head_bytes = 1472, .slow = true},
    {"haetae-5", &haetae_5, "haetae_mode5", "f5e882ce59939281a6ae11a1a3fc4421356f2baf22c68e056bb4d3d1dba67cdd",
     .public_head_bytes = 2080},
    {0},
};
