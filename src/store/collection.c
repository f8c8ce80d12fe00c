/* Reads several databases as one: each run once, with findings about the shards of their studies. */
#include "store/store.h"

#define RUN_AGAIN "Run each again, with --shard and --continue, and give report every shard's database."

static guint read_number(const StoredRun *run, const char *name)
{
    json_int_t number = json_integer_value(json_object_get(run->provenance, name));
    return number >= 1 && number <= RESULTS_MOST_SHARDS ? (guint)number : 0;
}

/* Returns a text such as "2/8, 5/8 to 8/8". `tries` has the number of runs of each shard. */
static char *list_missing(const guint *tries, guint count)
{
    GString *list = g_string_new(NULL);
    for (guint first = 1, last = 0; first <= count; first = last + 1) {
        for (last = first; last < count && !tries[last + 1] == !tries[first];)
            last++;
        if (tries[first])
            continue;
        g_string_append_printf(list, "%s%u/%u", list->len ? ", " : "", first, count);
        if (last > first)
            g_string_append_printf(list, "%s%u/%u", last > first + 1 ? " to " : ", ", last, count);
    }
    return g_string_free(list, FALSE);
}

static void review_run(StoredRun *run, guint finished, GArray *findings)
{
    const char *subject = intern_printf("%s, shard %u/%u", results_run_text(run->provenance, "study"),
                                        read_number(run, "shard"), read_number(run, "shards"));
    const char *where = intern_printf("%s on %s", run->database->path, results_run_text(run->provenance, "host"));
    run->is_left_out = !run->is_finished && finished > 0;
    if (run->is_left_out)
        findings_note(findings, "replaced-shard", SEVERITY_INFO, subject,
                      intern_printf("The unfinished run in %s is left out, since another finished it.", where),
                      "To see that run, give report its database alone.");
    else if (!run->is_finished)
        findings_note(findings, "unfinished-shard", SEVERITY_HIGH, subject,
                      intern_printf("Shard %u/%u is unfinished: %s has %" G_GINT64_FORMAT " of its attempts.",
                                    read_number(run, "shard"), read_number(run, "shards"), where, run->attempts),
                      RUN_AGAIN);
    else if (finished > 1)
        findings_note(findings, "repeated-shard", SEVERITY_LOW, subject,
                      "It was run to its end more than once. Each run is shown, and none is pooled.",
                      "Leave out a database, if you did not mean to repeat it.");
}

static void review_study(const GPtrArray *runs, GArray *findings)
{
    const StoredRun *first = runs->pdata[0];
    guint count = read_number(first, "shards");
    g_autofree guint *tries = g_new0(guint, count + 1), *finished = g_new0(guint, count + 1);
    for (guint i = 0; i < runs->len; i++) {
        const StoredRun *run = runs->pdata[i];
        tries[read_number(run, "shard")]++;
        finished[read_number(run, "shard")] += run->is_finished;
    }
    g_autofree char *missing = list_missing(tries, count);
    const char *name = results_run_text(first->provenance, "study");
    if (*missing)
        findings_note(findings, "missing-shards", SEVERITY_HIGH,
                      intern_printf("%s (%.8s)", name, results_run_text(first->provenance, "study_digest")),
                      intern_printf("These shards of %s are missing: %s.", name, missing), RUN_AGAIN);
    for (guint i = 0; i < runs->len; i++)
        review_run(runs->pdata[i], finished[read_number(runs->pdata[i], "shard")], findings);
}

/* Leaves out an unfinished run of a shard that another run has finished, and adds findings about that and about the
 * shards that are missing, unfinished or repeated. */
static void review_shards(const GPtrArray *runs, GArray *findings)
{
    g_autoptr(Groups) studies = groups_new();
    for (guint i = 0; i < runs->len; i++) {
        StoredRun *run = runs->pdata[i];
        guint index = read_number(run, "shard"), count = read_number(run, "shards");
        if (!run->is_left_out && index >= 1 && index <= count)
            groups_add(studies, g_strdup_printf("%s %u", results_run_text(run->provenance, "study_digest"), count),
                       run);
    }
    for (guint i = 0; i < studies->all->len; i++)
        review_study(studies->all->pdata[i], findings);
}

/* A copy of a database holds the same runs, perhaps with fewer attempts. Keeps the one with the most. */
static void drop_copies(GPtrArray *runs, GArray *findings)
{
    g_autoptr(GHashTable) fullest = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < runs->len; i++) {
        StoredRun *run = runs->pdata[i];
        const char *key = intern_printf("%s %s", results_run_text(run->provenance, "uuid"),
                                        results_run_text(run->provenance, "host"));
        StoredRun *other = g_hash_table_lookup(fullest, key);
        if (other && json_object_get(run->provenance, "uuid")) {
            StoredRun *copy = run->attempts > other->attempts ? other : run;
            run = copy == run ? other : run;
            copy->is_left_out = TRUE;
            findings_note(findings, "given-twice", SEVERITY_INFO, copy->database->path,
                          intern_printf("It has runs that %s has too. Each counts once.", run->database->path),
                          "Name each database once.");
        }
        g_hash_table_insert(fullest, (gpointer)key, run);
    }
}

gboolean collection_read(const char *const *paths, const CellType *const *types, GPtrArray *databases, Results *results,
                         GError **error)
{
    g_autoptr(GPtrArray) runs = g_ptr_array_new_with_free_func((GDestroyNotify)stored_run_free);
    for (; *paths; paths++) {
        Database *database = database_open(*paths, types, FALSE, error);
        if (!database)
            return FALSE;
        g_ptr_array_add(databases, database);
        store_list_runs(database, runs);
        if (!database_check(database, error))
            return FALSE;
    }
    drop_copies(runs, results->findings);
    review_shards(runs, results->findings);
    for (guint i = 1; i < runs->len; i++)
        results->has_many_hosts |= results_run_text(((StoredRun *)runs->pdata[i])->provenance, "host") !=
                                   results_run_text(((StoredRun *)runs->pdata[0])->provenance, "host");
    for (guint i = 0; i < runs->len; i++) {
        const StoredRun *run = runs->pdata[i];
        if (!run->is_left_out && !store_read_results(run->database, run->id, results, error))
            return FALSE;
    }
    return TRUE;
}
