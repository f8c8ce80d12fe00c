#include "study/shard.h"

#include "base/units.h"
#include "record/results.h"

/* A job to be assigned. Only positions and counts decide its shard, since names hold paths and installed versions. */
typedef struct {
    guint job;
    guint stratum;   /* cells of one engine and count, which cost alike */
    guint condition; /* cells that are compared with each other */
} Entry;

static gboolean read_shard(const char *text, guint64 *index, guint64 *count, GError **error)
{
    g_auto(GStrv) halves = g_strsplit(text, "/", -1);
    if (g_strv_length(halves) == 2 && g_ascii_string_to_unsigned(halves[1], 10, 1, RESULTS_MOST_SHARDS, count, NULL) &&
        g_ascii_string_to_unsigned(halves[0], 10, 1, *count, index, NULL))
        return TRUE;
    return error_input(error, "--shard: \"%s\" is not a share. Give I/N, as 2/4, with I from 1 to N and N up to %s.",
                       text, units_grouped(RESULTS_MOST_SHARDS));
}

/* Numbers keys from 1, in the order in which they first appear. Takes ownership of `key`. */
static guint number_key(GHashTable *numbers, char *key)
{
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, key));
    number = number ? number : g_hash_table_size(numbers) + 1;
    g_hash_table_insert(numbers, key, GUINT_TO_POINTER(number));
    return number;
}

/* An array of Entry, by job. */
static GArray *list_entries(const GArray *jobs)
{
    g_autoptr(GHashTable) strata = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) conditions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    GArray *entries = array_new(Entry);
    for (guint i = 0; i < jobs->len; i++) {
        const Job *job = &g_array_index(jobs, Job, i);
        array_add(entries, Entry, i, number_key(strata, g_strdup_printf("%s %u", job->cell.engine, job->runs)),
                  number_key(conditions, cell_key(&job->cell, AXIS_CONDITION)));
    }
    return entries;
}

/* Multiplying by the golden ratio scatters the conditions, so that no shard gets all those of the slowest link. */
static gint compare_entries(gconstpointer a, gconstpointer b)
{
    const Entry *x = a, *y = b;
    guint64 first = (guint64)x->stratum << 32 | (guint32)(x->condition * 0x9e3779b9U);
    guint64 second = (guint64)y->stratum << 32 | (guint32)(y->condition * 0x9e3779b9U);
    return (first > second) - (first < second);
}

/* A baseline is left out: it goes to every shard that has one of its cells, if there are any. */
static GArray *sort_assignable(const GArray *jobs, const GArray *entries)
{
    g_autofree gboolean *has_cells = g_new0(gboolean, entries->len + 1);
    for (guint i = 0; i < entries->len; i++)
        has_cells[g_array_index(entries, Entry, i).condition] |= !g_array_index(jobs, Job, i).cell.baseline;
    GArray *sorted = array_new(Entry);
    for (guint i = 0; i < entries->len; i++)
        if (!g_array_index(jobs, Job, i).cell.baseline || !has_cells[g_array_index(entries, Entry, i).condition])
            g_array_append_val(sorted, g_array_index(entries, Entry, i));
    g_array_sort(sorted, compare_entries);
    return sorted;
}

/* Returns each job's shard, or 0. Of each stratum a shard gets as many jobs as round robin would give it, but
 * consecutive ones, which keeps comparisons together and baselines few. */
static guint *assign_shards(const GArray *sorted, guint jobs, guint count)
{
    guint *shards = g_new0(guint, jobs);
    const Entry *entries = (const Entry *)sorted->data;
    for (guint first = 0, end = 0; first < sorted->len; first = end) {
        while (end < sorted->len && entries[end].stratum == entries[first].stratum)
            end++;
        for (guint turn = 0, next = first; next < end; turn++)
            for (guint place = first + turn; place < end; place += count)
                shards[entries[next++].job] = (first + turn) % count + 1;
    }
    return shards;
}

/* Returns a digest that is equal where machines were asked for the same experiments and divided them alike. */
static char *digest_study(const GPtrArray *experiments, const guint *shards, guint jobs)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < experiments->len; i++) {
        const Options *experiment = experiments->pdata[i];
        g_string_append_printf(text, "[%s]", experiment->command);
        for (const Option *option = experiment->table; option->name; option++)
            if (options_is_given(experiment, option->name) && !(option->flags & (OPTION_WHOLE_RUN | OPTION_FLAG_ONLY)))
                g_string_append_printf(text, "%s=%s\n", option->name, options_given(experiment, option->name).text);
    }
    g_string_replace(text, " ", "", 0);
    for (guint i = 0; i < jobs; i++)
        g_string_append_printf(text, "%u,", shards[i]);
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, text->str, -1);
}

static void keep_share(GArray *jobs, const GArray *entries, const guint *shards, guint index)
{
    g_autofree gboolean *is_compared = g_new0(gboolean, entries->len + 1);
    for (guint i = 0; i < entries->len; i++)
        is_compared[g_array_index(entries, Entry, i).condition] |= shards[i] == index;
    guint kept = 0;
    for (guint i = 0; i < entries->len; i++) {
        Job job = g_array_index(jobs, Job, i);
        if (shards[i] == index || (shards[i] == 0 && is_compared[g_array_index(entries, Entry, i).condition])) {
            g_array_index(jobs, Job, i) = g_array_index(jobs, Job, kept);
            g_array_index(jobs, Job, kept++) = job;
        }
    }
    g_array_set_size(jobs, kept);
}

gboolean shard_apply(JobList *list, const char *text, const GPtrArray *experiments, GError **error)
{
    guint64 index = 0, count = 0;
    if (!read_shard(text, &index, &count, error))
        return FALSE;
    g_autoptr(GArray) entries = list_entries(list->jobs), sorted = sort_assignable(list->jobs, entries);
    g_autofree guint *shards = assign_shards(sorted, entries->len, (guint)count);
    g_autofree char *digest = digest_study(experiments, shards, entries->len);
    g_autofree char *name = g_path_get_basename(list->options->arguments[0]);
    keep_share(list->jobs, entries, shards, (guint)index);
    json_object_update_new(list->context->provenance,
                           json_pack("{so ss si si}", "study", json_text(name), "study_digest", digest, "shard",
                                     (int)index, "shards", (int)count));
    /* Machines may share a home folder, and one must not add its samples to another's cells. */
    g_string_append_printf(list->context->digest_suffix, "%s %u/%u on %s", digest, (guint)index, (guint)count,
                           g_get_host_name());
    if (list->jobs->len == 0)
        findings_note(list->context->findings, "empty-shard", SEVERITY_INFO, intern_printf("%s, shard %s", name, text),
                      intern_printf("This share is empty: the cells end with shard %u.", sorted->len),
                      "Nothing is missing. Fewer shards would do.");
    return TRUE;
}
