/* Tests of whether two sets of attempts differ. Every p-value is two-sided. */
#pragma once

#include <glib.h>

/* The Wilcoxon-Mann-Whitney test of the hypothesis that the two differ by a factor of at most 1 + `tolerance`, and
 * `margin` more. Both arrays hold gint64, are sorted and are not empty. A tie counts against a difference. */
double significance_of_shift(const GArray *before, const GArray *after, double tolerance, double margin);

/* The least that this test can give for sets of these sizes. */
double significance_least(guint before_count, guint after_count);

/* Fisher's exact test of two shares, as twice the smaller tail. */
double significance_of_shares(guint before_hits, guint before_count, guint after_hits, guint after_count);

/* Holm's correction, in place, through an array of pointers to the p-values, which it sorts. */
void significance_correct(GPtrArray *p_values);
