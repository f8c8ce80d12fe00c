/* The statistics against sums done by hand, and against resampling. */
#include <math.h>

#include "record/statistics.h"

static void test_quantiles(void)
{
    gint64 values[] = {40, 10, 30, 20};
    Distribution described = statistics_describe(values, G_N_ELEMENTS(values));
    g_assert_cmpfloat(described.median, ==, 25);
    g_assert_cmpfloat(described.mean, ==, 25);
    g_assert_cmpfloat_with_epsilon(described.p95, 38.5, 1e-9);
    g_assert_true(isnan(described.p99));
    g_assert_true(isnan(statistics_describe(values, 1).ci_low));
    g_assert_true(isnan(statistics_describe(values, 0).median));
}

/* The interval is computed exactly; resampling must come to the same. */
static void test_bootstrap(void)
{
    enum { RESAMPLES = 20000, MOST_VALUES = 101 };
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    g_autofree gint64 *medians = g_new(gint64, RESAMPLES);
    for (gint count = 11; count <= MOST_VALUES; count += 30) {
        gint64 values[MOST_VALUES];
        for (gint i = 0; i < RESAMPLES; i++) {
            for (gint j = 0; j < count; j++)
                values[j] = g_rand_int_range(random, 0, count);
            medians[i] = (gint64)statistics_describe(values, (gsize)count).median;
        }
        statistics_describe(medians, RESAMPLES);
        for (gint j = 0; j < count; j++)
            values[j] = j;
        Distribution described = statistics_describe(values, (gsize)count);
        g_assert_cmpfloat_with_epsilon(described.ci_low, statistics_quantile(medians, RESAMPLES, 0.025), 1.01);
        g_assert_cmpfloat_with_epsilon(described.ci_high, statistics_quantile(medians, RESAMPLES, 0.975), 1.01);
        g_assert_cmpint(isnan(described.p99) != 0, ==, count < 100);
    }
}

int main(int count, char **words)
{
    g_test_init(&count, &words, NULL);
    g_test_add_func("/statistics/quantiles", test_quantiles);
    g_test_add_func("/statistics/bootstrap", test_bootstrap);
    return g_test_run();
}
