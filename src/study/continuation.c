#include "study/continuation.h"

#include "study/provenance.h"

static void add_digest(json_t *inputs, const char *what, const char *name, const char *content, gsize size)
{
    g_autofree char *digest = g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guint8 *)content, size);
    g_autofree char *key = g_utf8_make_valid(intern_printf("%s %s", what, name), -1);
    json_object_set_new(inputs, key, json_string(digest));
}

/* A built-in device has no file. */
static void add_file(json_t *inputs, GHashTable *added, const char *what, const char *path)
{
    if (!path || !g_hash_table_add(added, (gpointer)path) || !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return;
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
    if (file)
        add_digest(inputs, what, path, g_mapped_file_get_contents(file), g_mapped_file_get_length(file));
}

void continuation_record_inputs(JobList *list)
{
    g_autofree char *cells = job_list_digest(list, FALSE);
    json_t *inputs = json_pack("{ss}", "cells", cells);
    g_autoptr(GHashTable) added = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < list->jobs->len; i++) {
        const Cell *cell = &g_array_index(list->jobs, Job, i).cell;
        add_file(inputs, added, "device file", cell->device);
        const Pki *own = cell->pki ? g_hash_table_lookup(list->context->pkis, cell->pki) : NULL;
        for (Side side = 0; own && side < SIDE_COUNT; side++)
            if (own->sides[side].is_users)
                add_digest(inputs, side == SIDE_SERVER ? "server's" : "client's", "chain", own->sides[side].chain_pem,
                           strlen(own->sides[side].chain_pem));
    }
    const GArray *providers = options_values(list->options, "provider");
    for (guint i = 0; i < providers->len; i++)
        add_file(inputs, added, "provider", g_array_index(providers, Value, i).text);
    json_object_set_new(list->context->provenance, "inputs", inputs);
}

static gboolean check_inputs(json_t *before, const json_t *now, GError **error)
{
    const char *name = NULL;
    json_t *digest = NULL;
    json_object_foreach (before, name, digest) {
        if (!json_equal(digest, json_object_get(now, name)))
            return error_input(error,
                               "the %s has changed since that run began. Restore it, or leave out --continue to start "
                               "a new run.",
                               name);
    }
    return TRUE;
}

static gboolean check_meter(const json_t *before, const json_t *now, GError **error)
{
    const json_t *name = json_object_get(before, "name");
    return !name || !now || json_equal(name, json_object_get(now, "name")) ||
           error_input(error, "that run began with --meter %s. Continue it with the same.", json_string_value(name));
}

static void note_changed_conditions(RunContext *context, const json_t *stored)
{
    static const char *const conditions[] = {"host", "cpu", "kernel", "openssl", "pqtoll", "daemons"};
    for (gsize i = 0; i < G_N_ELEMENTS(conditions); i++) {
        const json_t *before = json_object_get(stored, conditions[i]);
        if (before && !json_equal(before, json_object_get(context->provenance, conditions[i])))
            findings_add(context->findings,
                         (Finding){"conditions-changed", SEVERITY_MEDIUM, conditions[i],
                                   "This differed when the run was continued, so its cells mix two set-ups.",
                                   "Run it again without --continue."});
    }
}

gboolean continuation_find(JobList *list, Database *database, gint64 *run, guint32 *seed, GError **error)
{
    json_t *provenance = list->context->provenance, *inputs = json_object_get(provenance, "inputs");
    g_autofree char *digest = job_list_digest(list, TRUE);
    g_autoptr(json_t) stored = NULL;
    *run = store_find_run(database, digest, results_run_text(inputs, "cells"), &stored);
    if (!*run)
        return database_check(database, error);
    guint32 stored_seed = (guint32)json_integer_value(json_object_get(stored, "seed"));
    if (options_is_given(list->options, "seed") && stored_seed != *seed)
        return error_input(error, "that run began with --seed %u. Continue it with the same, or with none.",
                           stored_seed);
    if (!check_inputs(json_object_get(stored, "inputs"), inputs, error) ||
        !check_meter(json_object_get(stored, "meter"), json_object_get(provenance, "meter"), error))
        return FALSE;
    *seed = stored_seed;
    note_changed_conditions(list->context, stored);
    for (const Job *job = (Job *)list->jobs->data; job < (Job *)list->jobs->data + list->jobs->len; job++)
        if (job->engine->resume)
            job->engine->resume(list->context, stored);
    json_object_update(provenance, stored);
    json_object_set_new(provenance, "continued", provenance_now());
    return TRUE;
}
