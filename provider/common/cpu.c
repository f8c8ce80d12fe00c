#include "common/cpu.h"

#include <stdlib.h>
#include <string.h>

bool cpu_use_avx2;

#ifdef CPU_HAS_AVX2_CODE
__attribute__((constructor)) static void detect(void)
{
    const char *choice = getenv("PQTOLL_CPU");
    if (choice && strcmp(choice, "portable") == 0)
        return;
    __builtin_cpu_init();
    cpu_use_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2");
}
#endif
