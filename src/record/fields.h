/* The values of one output row, by their paths in the JSON, such as "ms.total.median". */
#pragma once

#include <glib.h>

typedef enum { DATUM_NULL, DATUM_SWITCH, DATUM_COUNT, DATUM_NS, DATUM_TEXT, DATUM_LIST } DatumType;

/* Nanoseconds are printed as milliseconds. A list is plain words with spaces between. */
typedef struct {
    DatumType type;
    gint64 number;
    const char *text;
} Datum;

enum { FIELDS_MOST = 128 };

/* Starts as zeros. A path keeps the index at which it was first put. Paths and texts are borrowed. */
typedef struct {
    guint count;
    guint next; /* where the next path is looked for first */
    const char *paths[FIELDS_MOST];
    Datum data[FIELDS_MOST];
} Fields;

/* Keeps the paths, and makes every value null. */
void fields_reset(Fields *fields);

/* `type` is DATUM_TEXT or DATUM_LIST. NULL is put as null. */
void fields_put_text(Fields *fields, const char *path, DatumType type, const char *text);

/* The value is null unless `is_known`, and where `number` is UNMEASURED. */
void fields_put_number(Fields *fields, const char *path, DatumType type, gboolean is_known, gint64 number);
