#include "schemes/levels.h"

#include "common/cpu.h"

typedef struct {
    CpuLevel level;
    const void *data;
    GTestDataFunc run;
} LevelTest;

static void run_at_level(const void *data)
{
    const LevelTest *test = data;
    if (test->level > cpu_best_level()) {
        g_test_skip("the processor or PQTOLL_CPU rules this level out");
        return;
    }
    cpu_set_level(test->level);
    test->run(test->data);
    cpu_set_level(cpu_best_level());
}

void scheme_add_at_each_level(const char *set, const char *name, const void *data, GTestDataFunc run)
{
    for (CpuLevel level = CPU_LEVEL_PORTABLE; level <= CPU_LEVEL_AVX512; level++) {
        g_autofree char *path = g_strdup_printf("/%s/%s/%s", set, name, cpu_level_name(level));
        g_test_add_data_func_full(path, g_memdup2(&(LevelTest){level, data, run}, sizeof(LevelTest)), run_at_level,
                                  g_free);
    }
}
