#include "commands/report/significance.h"

#include <math.h>

/* Beyond this many pairs the normal approximation is used, which overstates the small p-values that matter here. */
enum { MOST_EXACT_PAIRS = 2500 };

static double log_choose(double n, double k)
{
    return lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1);
}

/* The chance of at most `u` inversions, by the recurrence of Mann and Whitney (1947), section 4: the largest value
 * belongs to one set or the other. Row j has the counts for i values of one set and j of the other. */
static double exact_tail(guint few, guint many, guint u)
{
    gsize width = u + 1;
    g_autofree double *ways = g_new0(double, (few + 1) * width);
    for (guint j = 0; j <= few; j++)
        ways[j * width] = 1;
    for (guint i = 1; i <= many; i++)
        for (guint j = 1; j <= few; j++)
            for (guint k = i; k <= u; k++)
                ways[j * width + k] += ways[(j - 1) * width + k - i];
    double sum = 0;
    for (guint k = 0; k <= u; k++)
        sum += ways[few * width + k];
    return sum / exp(log_choose(few + many, few));
}

static double two_sided(guint m, guint n, double u)
{
    double pairs = (double)m * n;
    if (u >= pairs / 2)
        return 1;
    if (pairs <= MOST_EXACT_PAIRS)
        return MIN(1, 2 * exact_tail(MIN(m, n), MAX(m, n), (guint)u));
    return erfc((pairs / 2 - u - 0.5) / sqrt(pairs * ((double)m + n + 1) / 12) / G_SQRT2);
}

/* The pairs in which the supposedly larger value does not exceed the other times `factor`, plus `margin`. */
static double count_inversions(const GArray *smaller, const GArray *larger, double factor, double margin)
{
    double inversions = 0;
    guint reached = 0;
    for (guint i = 0; i < smaller->len; i++) {
        double bound = (double)g_array_index(smaller, gint64, i) * factor + margin;
        while (reached < larger->len && (double)g_array_index(larger, gint64, reached) <= bound)
            reached++;
        inversions += reached;
    }
    return inversions;
}

double significance_of_shift(const GArray *before, const GArray *after, double tolerance, double margin)
{
    return two_sided(before->len, after->len,
                     fmin(count_inversions(before, after, 1 + tolerance, margin),
                          count_inversions(after, before, 1 + tolerance, margin)));
}

double significance_least(guint before_count, guint after_count)
{
    return two_sided(before_count, after_count, 0);
}

double significance_of_shares(guint before_hits, guint before_count, guint after_hits, guint after_count)
{
    guint hits = before_hits + after_hits;
    double all = log_choose((double)before_count + after_count, hits), below = 0, above = 0;
    for (guint k = hits - MIN(hits, before_count); k <= MIN(hits, after_count); k++) {
        double chance = exp(log_choose(after_count, k) + log_choose(before_count, hits - k) - all);
        below += k <= after_hits ? chance : 0;
        above += k >= after_hits ? chance : 0;
    }
    return fmin(1, 2 * fmin(below, above));
}

static int compare_p_values(gconstpointer a, gconstpointer b)
{
    double x = **(double *const *)a, y = **(double *const *)b;
    return (x > y) - (x < y);
}

void significance_correct(GPtrArray *p_values)
{
    g_ptr_array_sort(p_values, compare_p_values);
    double highest = 0;
    for (guint i = 0; i < p_values->len; i++) {
        double *p = p_values->pdata[i];
        *p = highest = fmax(highest, fmin(1, *p * (p_values->len - i)));
    }
}
