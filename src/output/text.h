/* Text for a terminal, at most 100 columns wide and no wider than standard output's.
 * Control characters in the texts are replaced by "?". */
#pragma once

#include <glib.h>

/* Appends a paragraph: `first` goes before its first line, and `indent` spaces before the others. */
void text_wrap(GString *out, const char *first, guint indent, const char *text);

/* The same without indentation, from a format. */
void text_paragraph(GString *out, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Returns the text with control characters replaced, for a line that is not wrapped. */
char *text_harmless(const char *text);

/* To three figures, with at most `decimals` after the point; "-" for NAN. Interned. */
const char *text_figure(double value, int decimals);

/* The same for a time, in ms with at most one decimal. */
const char *text_ms(double ns);

/* Appends number / 10^decimals without trailing zeros, much faster than printf. `number` is not negative. */
void text_append_decimal(GString *out, gint64 number, guint decimals);

/* Rows of aligned columns. A first column that leaves too little room gets a line of its own. */
typedef struct Grid Grid;

/* A letter for each column: l or r. */
Grid *grid_new(const char *alignment);
void grid_free(Grid *grid);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Grid, grid_free)

#define GRID_ROW(...) ((const char *const[]){__VA_ARGS__, NULL})

/* `texts` ends with NULL. In a row with fewer texts than columns, the last text takes the rest of the line. */
void grid_add(Grid *grid, const char *const *texts);
void grid_print(const Grid *grid, GString *out);
