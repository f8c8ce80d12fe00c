/* For output of very many objects of one shape. The shape is printed once by the ordinary JSON or CSV code, with a mark
 * wherever objects differ; an object is then that text with the marks filled in. */
#pragma once

#include "record/cell.h"

typedef enum { DATUM_NULL, DATUM_SWITCH, DATUM_COUNT, DATUM_NS, DATUM_TEXT, DATUM_LIST } DatumType;

/* Nanoseconds are printed as milliseconds. A list is plain words with spaces between. */
typedef struct {
    DatumType type;
    gint64 number;
    const char *text;
} Datum;

/* Puts the mark for the datum with this index at a path such as "ms.total.median". */
void stencil_mark(json_t *shape, const char *path, guint index);

typedef struct Stencil Stencil;

/* From one marked object as printed. */
Stencil *stencil_new(const char *printed, gboolean is_csv);
void stencil_free(Stencil *stencil);

void stencil_fill(const Stencil *stencil, const Datum *data, GString *out);
