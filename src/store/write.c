#include "store/store.h"

#define ANY_JSON (JSON_COMPACT | JSON_REAL_PRECISION(15))

static char *encode(const json_t *value)
{
    return value ? json_dumps(value, ANY_JSON) : NULL;
}

static void change(Database *database, sqlite3_stmt *statement)
{
    database_begin(database);
    database_step(database, statement);
}

gint64 store_add_run(Database *database, const char *job_list_digest, const json_t *provenance)
{
    g_autofree char *text = encode(provenance);
    change(database, database_bind(database, "add_run", "tt", job_list_digest, text));
    return sqlite3_last_insert_rowid(database->connection);
}

void store_set_provenance(Database *database, gint64 run, const json_t *provenance)
{
    g_autofree char *text = encode(provenance);
    change(database, database_bind(database, "set_provenance", "ti", text, run));
}

gint64 store_add_cell(Database *database, gint64 run, const Cell *cell, guint planned)
{
    g_autoptr(json_t) axes = cell_to_json(cell);
    g_autofree char *text = encode(axes);
    change(database, database_bind(database, "add_cell", "iti", run, text, (gint64)planned));
    return sqlite3_last_insert_rowid(database->connection);
}

void store_update_cell(Database *database, gint64 cell, const json_t *details, gboolean stopped_early)
{
    g_autofree char *text = encode(details);
    change(database, database_bind(database, "update_cell", "tii", text, (gint64)stopped_early, cell));
}

static char *insert_sample_text(const char *table, const CellType *type)
{
    GString *text = g_string_new("INSERT INTO ");
    g_string_append(text, table);
    g_string_append(text, " (cell, sample, tls, kem, sig, failure, failure_message, failure_fix, failure_by, "
                          "started_unix_ns, resumed");
    for (Measure measure = 0; measure_name(type, measure); measure++)
        g_string_append_printf(text, ", %s", measure_name(type, measure));
    g_string_append(text, ") VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?");
    for (Measure measure = 0; measure_name(type, measure); measure++)
        g_string_append(text, ", ?");
    return g_string_free(g_string_append_c(text, ')'), FALSE);
}

static void bind_measured(sqlite3_stmt *statement, int *position, gint64 value)
{
    ++*position;
    if (statement && value != UNMEASURED)
        sqlite3_bind_int64(statement, *position, value);
}

static sqlite3_stmt *bind_sample(Database *database, const char *table, gint64 cell, const CellType *type,
                                 const Sample *sample)
{
    static const char types[] = "iittttttt";
    g_autofree char *text = insert_sample_text(table, type);
    const Negotiated *used = &sample->negotiated;
    sqlite3_stmt *insert = database_bind(database, text, types, cell, (gint64)sample->index, used->tls, used->kem,
                                         used->sig, sample->failure.id, sample->failure.message, sample->failure.fix,
                                         failed_by_names[sample->failure.by]);
    int position = (int)strlen(types);
    bind_measured(insert, &position, sample->started_unix_ns);
    bind_measured(insert, &position, used->resumed);
    for (Measure measure = 0; measure_name(type, measure); measure++)
        bind_measured(insert, &position, sample->measures[measure]);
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
        sqlite3_stmt *insert =
            database_bind(database, "add_event", "iiiii", cell, (gint64)sample, event->time_ns - first->time_ns,
                          (gint64)event->place, (gint64)event->direction);
        if (insert && (event->place == PLACE_AP_AIR || event->place == PLACE_AP_BACKHAUL))
            sqlite3_bind_blob(insert, 6, event->packet.data, (int)event->packet.size, SQLITE_STATIC);
        change(database, insert);
    }
}

void store_add_windows(Database *database, gint64 run, gint64 cell, const GArray *windows)
{
    for (guint i = 0; i < windows->len; i++) {
        const Window *window = &g_array_index(windows, Window, i);
        change(database,
               database_bind(database, "add_window", "iiiiiiiffi", run, cell, window->began_unix_ns,
                             window->ended_unix_ns, window->busy_ns, (gint64)window->attempts,
                             (gint64)window->completed, window->joules, window->celsius, (gint64)window->throttled));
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
