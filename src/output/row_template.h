/* Fast output of many objects that have the same fields. One object, the shape, is printed by the ordinary JSON or CSV
 * code with a placeholder (a mark) for each value that varies. Each row is that text with the marks filled in. */
#pragma once

#include "record/cell.h"
#include "record/fields.h"

/* Puts the mark for the datum with this index at a path such as "ms.total.median". */
void row_template_mark(json_t *shape, const char *path, guint index);

typedef struct RowTemplate RowTemplate;

/* `printed` is the JSON or CSV text of one object with marks. */
RowTemplate *row_template_new(const char *printed, gboolean is_csv);
void row_template_free(RowTemplate *row_template);

void row_template_fill(const RowTemplate *row_template, const Datum *data, GString *out);
