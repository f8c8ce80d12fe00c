/* For a scheme's main, which adds tests of its own to each parameter set. */
#pragma once

#include "common/cpu.h"
#include "schemes/answers.h"

/* Adds the test /SET/NAME. */
static inline void set_add_test(const char *set, const char *name, const void *data, GTestDataFunc run)
{
    g_autofree char *path = g_strdup_printf("/%s/%s", set, name);
    g_test_add_data_func(path, data, run);
}

/* answers_check at each level that the processor has. */
static inline void set_check_answers(const void *answers)
{
    for (int level = cpu_best_level(); level >= CPU_LEVEL_PORTABLE; level--) {
        cpu_set_level(level);
        answers_check(answers);
    }
    cpu_set_level(cpu_best_level());
}
