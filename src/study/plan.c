#include "study/plan.h"

#include "base/units.h"
#include "study/target_options.h"

static void clear_job(gpointer job)
{
    json_decref(((Job *)job)->details);
    g_free(((Job *)job)->settings);
}

static gboolean check_size(const GPtrArray *experiments, Lab *lab, GError **error)
{
    double total = 0;
    for (guint i = 0; i < experiments->len; i++) {
        const Request *experiment = experiments->pdata[i];
        double count = 0;
        if (!matrix_count(experiment, lab, &count, error))
            return FALSE;
        total += count;
        if (total > MATRIX_MOST_CELLS)
            return error_input(error, "%s%sthat makes %s cells, over the limit of %s. Shorten the lists.",
                               experiment->origin ? experiment->origin : "", experiment->origin ? ": " : "",
                               total < 1e15 ? units_grouped((gint64)total) : "countless",
                               units_grouped(MATRIX_MOST_CELLS));
    }
    return TRUE;
}

static void add_job(Plan *plan, GHashTable *positions, Job job)
{
    char *key = cell_key(&job.cell, AXIS_ANY);
    guint position = GPOINTER_TO_UINT(g_hash_table_lookup(positions, key));
    if (position == 0) {
        g_array_append_val(plan->jobs, job);
        g_hash_table_insert(positions, key, GUINT_TO_POINTER(plan->jobs->len));
        return;
    }
    g_free(key);
    g_free(job.settings);
    Job *known = &g_array_index(plan->jobs, Job, position - 1);
    known->cell.baseline |= job.cell.baseline;
    known->runs = MAX(known->runs, job.runs);
    known->timeout_ns = MAX(known->timeout_ns, job.timeout_ns);
}

static gboolean add_experiment(Plan *plan, GHashTable *positions, const Request *request, GError **error)
{
    Value runs, timeout, name;
    if (!request_check(request, plan->lab, error) || !request_value(request, NULL, "runs", &runs, error) ||
        !request_value(request, NULL, "timeout", &timeout, error) ||
        !request_value(request, NULL, "engine", &name, error))
        return FALSE;
    const Engine *engine = engine_choose(request->command, name.text, error);
    if (!engine) {
        g_prefix_error(error, "%s: ", request_given(request, "engine").origin);
        return FALSE;
    }
    g_autoptr(GArray) cells = matrix_expand(request, plan->lab, engine, error);
    for (guint i = 0; cells && i < cells->len; i++) {
        Job job = {g_array_index(cells, Cell, i), (guint)runs.number, (gint64)timeout.number};
        /* Unless told otherwise, a whole wave of clients counts. */
        if (g_str_equal(engine->kind, "wifi") && request_given(request, "runs").source == SOURCE_DEFAULT &&
            job.cell.clients > job.runs)
            job.runs = (guint)job.cell.clients;
        if (engine == &live_engine && !target_options_complete_job(request, plan->lab, &job, error))
            return FALSE;
        add_job(plan, positions, job);
    }
    return cells != NULL;
}

Plan *plan_new(const Request *whole, const GPtrArray *experiments, GError **error)
{
    g_autoptr(Plan) plan = g_new(Plan, 1);
    *plan = (Plan){request_open_lab(whole, error), g_array_new(FALSE, FALSE, sizeof(Job))};
    g_array_set_clear_func(plan->jobs, clear_job);
    if (!plan->lab || !check_size(experiments, plan->lab, error))
        return NULL;
    g_autoptr(GHashTable) positions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < experiments->len; i++)
        if (!add_experiment(plan, positions, experiments->pdata[i], error))
            return NULL;
    findings_add_all(plan->lab->findings, plan->lab->catalog->findings);
    return g_steal_pointer(&plan);
}

void plan_free(Plan *plan)
{
    g_array_unref(plan->jobs);
    g_clear_pointer(&plan->lab, lab_free);
    g_free(plan);
}

char *plan_digest(const Plan *plan)
{
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA256);
    for (guint i = 0; i < plan->jobs->len; i++) {
        const Job *job = &g_array_index(plan->jobs, Job, i);
        g_autofree char *key = cell_key(&job->cell, AXIS_ANY), *line = g_strdup_printf("%s\n%u\n\n", key, job->runs);
        g_checksum_update(digest, (const guint8 *)line, -1);
    }
    return g_strdup(g_checksum_get_string(digest));
}

const Engine *plan_engine(const Job *job)
{
    return engine_choose(job->cell.kind, job->cell.engine, NULL);
}
