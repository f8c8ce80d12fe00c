#include <math.h>

#include "store/store.h"

void store_add_windows(Database *database, gint64 run, gint64 cell, const GArray *windows)
{
    for (guint i = 0; i < windows->len; i++) {
        const Window *window = &g_array_index(windows, Window, i);
        database_begin(database);
        database_step(database, database_bind(database, "add_window", "iiiiiiiffi", run, cell, window->began_unix_ns,
                                              window->ended_unix_ns, window->busy_ns, (gint64)window->attempts,
                                              (gint64)window->completed, window->joules, window->celsius,
                                              (gint64)window->throttled));
    }
}

static double read_figure(sqlite3_stmt *row, int column)
{
    return sqlite3_column_type(row, column) == SQLITE_NULL ? NAN : sqlite3_column_double(row, column);
}

GArray *store_read_windows(Database *database, gint64 run, gint64 cell)
{
    GArray *windows = g_array_new(FALSE, FALSE, sizeof(Window));
    for (sqlite3_stmt *row = database_bind(database, "windows", "ii", run, cell); database_step(database, row);) {
        Window window = {sqlite3_column_int64(row, 0),
                         sqlite3_column_int64(row, 1),
                         sqlite3_column_int64(row, 2),
                         (guint)sqlite3_column_int(row, 3),
                         (guint)sqlite3_column_int(row, 4),
                         read_figure(row, 5),
                         read_figure(row, 6),
                         sqlite3_column_int(row, 7)};
        if (window.began_unix_ns < 0 || window.ended_unix_ns < 0)
            database_note_damage(database, "a window lies before 1970");
        else
            g_array_append_val(windows, window);
    }
    return windows;
}
