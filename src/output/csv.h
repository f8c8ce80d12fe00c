/* CSV (RFC 4180). A text that a spreadsheet would take for a formula gets an apostrophe before it. */
#pragma once

#include <glib.h>
#include <jansson.h>

/* Returns a copy without nesting or arrays. Its keys are the columns' names: a field's path, as ms_total_median. */
json_t *csv_flatten(const json_t *object);

/* Appends one field, without a separator. NULL is empty. */
void csv_append_text(GString *out, const char *text);

/* Appends the row's value for each key of `columns`, or the keys themselves if `row` is NULL. No line break follows. */
void csv_append_row(GString *out, json_t *columns, const json_t *row);
