#include "base/table.h"

#include "base/embedded.h"
#include "base/sheet.h"

Table *table_load(const char *name)
{
    Table *table = g_new0(Table, 1);
    table->fields = g_ptr_array_new();
    g_autoptr(Sheet) sheet = sheet_open_text(name, embedded_text(name));
    GError *error = NULL;
    while (sheet_next(sheet, &error)) {
        if (*sheet_text(sheet, 0) == '#')
            continue;
        if (table->columns == 0) {
            sheet_take_header(sheet);
            table->columns = sheet->columns;
        } else {
            table->rows++;
        }
        if (sheet->fields->len != table->columns)
            g_error("%s:%" G_GUINT64_FORMAT ": wrong number of fields", name, sheet->line);
        for (guint i = 0; i < table->columns; i++)
            g_ptr_array_add(table->fields, (gpointer)g_intern_string(sheet->fields->pdata[i]));
    }
    g_assert_no_error(error);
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
