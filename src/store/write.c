#include "store/store.h"

static void change(Database *database, sqlite3_stmt *statement)
{
    database_begin(database);
    database_step(database, statement);
}

gint64 store_add_run(Database *database, const char *job_list_digest, const json_t *provenance)
{
    change(database, database_bind(database, "add_run", "tj", job_list_digest, provenance));
    return sqlite3_last_insert_rowid(database->connection);
}

void store_set_provenance(Database *database, gint64 run, const json_t *provenance)
{
    change(database, database_bind(database, "set_provenance", "ji", provenance, run));
}

gint64 store_add_cell(Database *database, gint64 run, const Cell *cell, guint planned)
{
    g_autoptr(json_t) axes = cell_to_json(cell);
    change(database, database_bind(database, "add_cell", "iju", run, axes, planned));
    return sqlite3_last_insert_rowid(database->connection);
}

void store_update_cell(Database *database, gint64 cell, const json_t *details, gboolean stopped_early)
{
    change(database, database_bind(database, "update_cell", "jui", details, (guint)stopped_early, cell));
}

static void bind_measured(sqlite3_stmt *statement, int position, gint64 value)
{
    if (statement && value != UNMEASURED)
        sqlite3_bind_int64(statement, position, value);
}

static sqlite3_stmt *bind_sample(Database *database, const char *table, gint64 cell, const CellType *type,
                                 const Sample *sample)
{
    enum { STARTED = 10, RESUMED, FIRST_MEASURE }; /* positions of parameters */
    g_autoptr(GString) names = g_string_new("cell, sample, tls, kem, sig, failure, failure_message, failure_fix, "
                                            "failure_by, started_unix_ns, resumed");
    g_autoptr(GString) marks = g_string_new("?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?");
    for (Measure measure = 0; measure_name(type, measure); measure++) {
        g_string_append(g_string_append(names, ", "), measure_name(type, measure));
        g_string_append(marks, ", ?");
    }
    g_autofree char *text = g_strdup_printf("INSERT INTO %s (%s) VALUES (%s)", table, names->str, marks->str);
    const Negotiated *used = &sample->negotiated;
    sqlite3_stmt *insert = database_bind(database, text, "iuttttttt", cell, sample->index, used->tls, used->kem,
                                         used->sig, sample->failure.id, sample->failure.message, sample->failure.fix,
                                         failed_by_names[sample->failure.by]);
    bind_measured(insert, STARTED, sample->started_unix_ns);
    bind_measured(insert, RESUMED, used->resumed);
    for (Measure measure = 0; measure_name(type, measure); measure++)
        bind_measured(insert, FIRST_MEASURE + (int)measure, sample->measures[measure]);
    return insert;
}

void store_add_sample(Database *database, gint64 cell, const CellType *type, const Sample *sample)
{
    change(database, bind_sample(database, "samples", cell, type, sample));
}

void store_hold_sample(Database *database, gint64 cell, const CellType *type, const Sample *sample)
{
    if (!database->is_holding)
        database_run(database, "CREATE TEMP TABLE held AS SELECT * FROM samples LIMIT 0; BEGIN");
    database->is_holding = TRUE;
    database_step(database, bind_sample(database, "temp.held", cell, type, sample));
}

void store_add_held_samples(Database *database)
{
    if (!database->is_holding)
        return;
    database_run(database, "COMMIT");
    database->is_holding = FALSE;
    database_run(database, "BEGIN IMMEDIATE; INSERT INTO samples SELECT * FROM temp.held; DROP TABLE temp.held");
}

void store_set_trace(Database *database, gint64 cell, guint sample, const GArray *events)
{
    change(database, database_bind(database, "forget_events", "i", cell));
    for (guint i = 0; i < events->len; i++) {
        const Event *first = &g_array_index(events, Event, 0), *event = first + i;
        sqlite3_stmt *insert = database_bind(database, "add_event", "iuiuu", cell, sample,
                                             event->time_ns - first->time_ns, event->place, event->direction);
        if (insert && (event->place == PLACE_AP_AIR || event->place == PLACE_AP_BACKHAUL))
            sqlite3_bind_blob(insert, 6, event->packet.data, (int)event->packet.size, SQLITE_STATIC);
        change(database, insert);
    }
}

void store_add_windows(Database *database, gint64 run, gint64 cell, const GArray *windows)
{
    for (guint i = 0; i < windows->len; i++) {
        const Window *window = &g_array_index(windows, Window, i);
        change(database, database_bind(database, "add_window", "iiiiiuuffi", run, cell, window->began_unix_ns,
                                       window->ended_unix_ns, window->busy_ns, window->attempts, window->completed,
                                       window->joules, window->celsius, (gint64)window->throttled));
    }
}

void store_add_findings(Database *database, gint64 run, const GArray *findings)
{
    for (guint i = 0; i < findings->len; i++) {
        const Finding *finding = &g_array_index(findings, Finding, i);
        change(database,
               database_bind(database, "add_finding", "ittttt", run, finding->id, severity_names[finding->severity],
                             finding->subject, finding->message, finding->fix));
    }
}
