#include "record/summary.h"

#include <math.h>

static void find_commonest_failure(Summary *summary, const GArray *samples)
{
    g_autoptr(GHashTable) counts = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < samples->len; i++) {
        const Failure *failure = &g_array_index(samples, Sample, i).failure;
        if (!failure->id)
            continue;
        guint count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, failure->id)) + 1;
        g_hash_table_insert(counts, (gpointer)failure->id, GUINT_TO_POINTER(count));
        if (count > summary->failure_count) {
            summary->failure = *failure;
            summary->failure_count = count;
        }
    }
}

static gboolean counts_towards(const Summary *summary, const Sample *sample, Measure measure)
{
    gboolean is_time = g_str_has_suffix(measure_names[measure], "_ns");
    return sample->measures[measure] != UNMEASURED && (!sample->failure.id || (summary->completed == 0 && !is_time));
}

Summary *summary_new(const Cell *cell, const GArray *samples)
{
    Summary *summary = g_new0(Summary, 1);
    summary->cell = *cell;
    summary->planned = summary->attempts = samples->len;
    summary->negotiated.resumed = UNMEASURED;
    for (guint i = 0; i < samples->len; i++) {
        const Sample *sample = &g_array_index(samples, Sample, i);
        if (summary->completed == 0 && (sample->negotiated.tls || !sample->failure.id))
            summary->negotiated = sample->negotiated;
        summary->completed += !sample->failure.id;
    }
    find_commonest_failure(summary, samples);

    g_autofree gint64 *values = g_new(gint64, samples->len);
    for (Measure measure = 0; measure < MEASURE_COUNT; measure++) {
        gsize count = 0;
        for (guint i = 0; i < samples->len; i++) {
            const Sample *sample = &g_array_index(samples, Sample, i);
            if (counts_towards(summary, sample, measure))
                values[count++] = sample->measures[measure];
        }
        summary->measures[measure] = statistics_describe(values, count);
    }
    return summary;
}

void summary_free(Summary *summary)
{
    json_decref(summary->details);
    g_free(summary);
}

double summary_over_baseline(const Summary *summary)
{
    if (!summary->baseline)
        return NAN;
    return summary->measures[MEASURE_TOTAL_NS].median / summary->baseline->measures[MEASURE_TOTAL_NS].median;
}
