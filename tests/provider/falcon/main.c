#include "suite.h"

#include "falcon/falcon.h"
#include "schemes/properties.h"

typedef struct {
    SetTest *test;
    Set set;
    bool each_level;
} Run;

static void run(const void *data)
{
    const Run *what = data;
    for (CpuLevel level = what->each_level ? CPU_LEVEL_PORTABLE : cpu_best_level(); level <= cpu_best_level();
         level++) {
        cpu_set_level(level);
        what->test(&what->set);
    }
}

static void add(const char *name, SetTest *test, bool each_level)
{
    const Set sets[] = {
        {&falcon_512, &falcon_padded_512, falcon_512.parameters},
        {&falcon_1024, &falcon_padded_1024, falcon_1024.parameters},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(sets); i++) {
        g_autofree char *path = g_strdup_printf("/falcon-%zu/%s", sets[i].parameters->degree, name);
        Run what = {test, sets[i], each_level};
        g_test_add_data_func_full(path, g_memdup2(&what, sizeof what), run, g_free);
    }
}

void suite_add(const char *name, SetTest *test)
{
    add(name, test, false);
}

void suite_add_for_levels(const char *name, SetTest *test)
{
    add(name, test, true);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    scheme_add_properties();
    add_answer_tests();
    add_arithmetic_tests();
    add_distribution_tests();
    add_encoding_tests();
    add_sampling_tests();
    add_textbook_tests();
    return g_test_run();
}
