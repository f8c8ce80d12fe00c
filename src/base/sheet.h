/* A user's table, a row at a time, as programs and spreadsheets save it: UTF-8 or UTF-16, any line end, fields apart by
 * tabs, semicolons, commas, bars or spaces, and either decimal mark. Its memory does not grow with the file. */
#pragma once

#include <stdio.h>

#include "base/error.h"

typedef struct {
    const char *path; /* interned */
    FILE *file;
    const char *encoding;
    GString *block; /* the part of the file that is being read, as UTF-8 */
    gsize block_used;
    char separator;    /* of the present row */
    gboolean is_fixed; /* the separator is the header's */
    guint columns;     /* the header's */
    char decimal_mark; /* the first that was seen, or 0 */
    gboolean is_mark_sure;
    guint64 doubted_line; /* the first whose decimal mark could group thousands instead, or 0 */
    guint64 line;
    int line_end; /* the byte that ended the current row, or EOF if the file ends in it */
    GString *text;
    GPtrArray *fields; /* pointers into the text, trimmed */
} Sheet;

Sheet *sheet_open(const char *path, GError **error);
Sheet *sheet_open_text(const char *name, const char *text); /* borrows the text */
void sheet_free(Sheet *sheet);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sheet, sheet_free)

/* Moves to the next row that is not empty. FALSE at the end, or with an error. */
MUST_USE gboolean sheet_next(Sheet *sheet, GError **error);

/* The present row is the header: later ones have its separator, and no more fields. */
void sheet_take_header(Sheet *sheet);

/* Where the present row has this name, as names_equal compares and after any #; or -1. */
gint sheet_find(const Sheet *sheet, const char *name);

/* "" where the row has no such field. */
const char *sheet_text(const Sheet *sheet, gint column);

/* A file keeps to one decimal mark. In a count, a mark before three digits groups thousands. In another number it is
 * the decimal mark, and sheet_next fails at the end unless the separator or some other number has confirmed that. */
MUST_USE gboolean sheet_number(Sheet *sheet, gint column, gboolean is_count, double *number, GError **error);

/* An input error that starts with the path and the line. */
gboolean sheet_error(const Sheet *sheet, GError **error, const char *format, ...) G_GNUC_PRINTF(3, 4);
