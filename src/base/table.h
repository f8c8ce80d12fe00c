/* A compiled-in CSV table, read through base/sheet.h: a header, then rows; a line that starts with # is a comment.
 * Texts are interned, so they outlive the table. A malformed table or an unknown column is a bug, and aborts. */
#pragma once

#include <glib.h>

typedef struct {
    GPtrArray *fields; /* the header's, then each row's */
    guint columns;
    guint rows;
} Table;

Table *table_load(const char *name);
void table_free(Table *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Table, table_free)

const char *table_text(const Table *table, guint row, const char *column);

/* Returns 0 for an empty field. */
double table_number(const Table *table, guint row, const char *column);
