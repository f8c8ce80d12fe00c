#include "store/collection.h"

#include "store/shards.h"

/* A copy of a database holds the same runs, perhaps as they stood earlier: the fullest counts. */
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
            findings_add(findings,
                         (Finding){"given-twice", SEVERITY_INFO, copy->database->path,
                                   intern_printf("It has runs that %s has too. Each counts once.", run->database->path),
                                   "Name each database once."});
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
    shards_review(runs, results->findings);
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
