/* Reads a user's table a row at a time, in constant memory. Fields are separated by tabs, semicolons, commas, bars or
 * spaces, and numbers have either decimal mark. libcsv needs the separator in advance, counts no lines, and takes the
 * rest of a file for one field after an unclosed quote in a title. */
#pragma once

#include <stdio.h>

#include "base/error.h"

typedef struct {
    const char *path; /* interned */
    FILE *file;
    const char *encoding;
    GString *block; /* the part of the file that is being read, as UTF-8 */
    gsize block_used;
    char separator;      /* of the current row */
    gboolean has_header; /* the header has been read, and its separator holds */
    guint columns;       /* in the header */
    char decimal_mark;   /* the first that was seen, or 0 */
    gboolean is_mark_confirmed;
    guint64 ambiguous_line; /* the first line whose decimal mark could be a thousands separator, or 0 */
    guint64 line;
    int line_end; /* the byte that ended the current row, or EOF if the file ends in it */
    GString *text;
    GPtrArray *fields; /* pointers into the text, trimmed */
} Sheet;

Sheet *sheet_open(const char *path, GError **error);
Sheet *sheet_open_text(const char *name, const char *text); /* borrows the text, which is UTF-8 */
void sheet_free(Sheet *sheet);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sheet, sheet_free)

/* Moves to the next row that is not empty. FALSE at the end, or with an error. */
MUST_USE gboolean sheet_next(Sheet *sheet, GError **error);

/* Makes the current row the header: later rows must have its separator, and no more fields. */
void sheet_take_header(Sheet *sheet);

/* Returns the column of the current row that holds `name` (by names_equal, ignoring a leading #), or -1. */
gint sheet_find(const Sheet *sheet, const char *name);

/* Returns the field, or "" if the row has no such column. */
const char *sheet_text(const Sheet *sheet, gint column);

/* Reads a field as a number. A file must use one decimal mark. With `is_count`, a mark before three digits separates
 * thousands. Otherwise it is the decimal mark, and sheet_next fails at the end of the file unless the separator or
 * another number has confirmed that. */
MUST_USE gboolean sheet_number(Sheet *sheet, gint column, gboolean is_count, double *number, GError **error);

/* Sets an input error that starts with the path and the line. Returns FALSE. */
gboolean sheet_error(const Sheet *sheet, GError **error, const char *format, ...) G_GNUC_PRINTF(3, 4);
