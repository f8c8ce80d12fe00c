#include "base/table.h"

#include "base/embedded.h"

static void split_line(const char *line, GPtrArray *fields)
{
    g_autoptr(GString) field = g_string_new(NULL);
    gboolean quoted = FALSE;
    for (const char *at = line;; at++) {
        if (*at == '\0' || (*at == ',' && !quoted)) {
            g_ptr_array_add(fields, (gpointer)g_intern_string(field->str));
            g_string_truncate(field, 0);
        } else if (*at != '"') {
            g_string_append_c(field, *at);
        } else if (quoted && at[1] == '"') {
            g_string_append_c(field, *++at);
        } else {
            quoted = !quoted;
        }
        if (*at == '\0')
            return;
    }
}

Table *table_load(const char *name)
{
    Table *table = g_new0(Table, 1);
    table->fields = g_ptr_array_new();
    g_auto(GStrv) lines = g_strsplit(embedded_text(name), "\n", -1);
    for (char **line = lines; *line; line++) {
        if (**line == '\0' || **line == '#')
            continue;
        split_line(*line, table->fields);
        if (table->columns == 0)
            table->columns = table->fields->len;
        else if (table->fields->len != (++table->rows + 1) * table->columns)
            g_error("%s: wrong number of fields in: %s", name, *line);
    }
    return table;
}

void table_free(Table *table)
{
    g_ptr_array_unref(table->fields);
    g_free(table);
}

const char *table_text(const Table *table, guint row, const char *column)
{
    g_assert(row < table->rows);
    for (guint i = 0; i < table->columns; i++)
        if (g_str_equal(table->fields->pdata[i], column))
            return table->fields->pdata[(row + 1) * table->columns + i];
    g_error("no column %s", column);
}

double table_number(const Table *table, guint row, const char *column)
{
    return g_ascii_strtod(table_text(table, row, column), NULL);
}
