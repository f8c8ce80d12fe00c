#include "record/fields.h"

#include "record/sample.h"

void fields_reset(Fields *fields)
{
    fields->next = 0;
    for (guint i = 0; i < fields->count; i++)
        fields->data[i].type = DATUM_NULL;
}

static guint find_or_add(Fields *fields, const char *path)
{
    for (guint step = 0; step < fields->count; step++) {
        guint index = (fields->next + step) % fields->count;
        if (g_str_equal(fields->paths[index], path))
            return index;
    }
    g_assert(fields->count < FIELDS_MOST);
    fields->paths[fields->count] = path;
    return fields->count++;
}

static void put(Fields *fields, const char *path, Datum datum)
{
    gboolean is_next = fields->next < fields->count && fields->paths[fields->next] == path;
    guint index = is_next ? fields->next : find_or_add(fields, path);
    fields->data[index] = datum;
    fields->next = index + 1;
}

void fields_put_text(Fields *fields, const char *path, DatumType type, const char *text)
{
    put(fields, path, (Datum){.type = text ? type : DATUM_NULL, .text = text});
}

void fields_put_number(Fields *fields, const char *path, DatumType type, gboolean is_known, gint64 number)
{
    put(fields, path, (Datum){.type = is_known && number != UNMEASURED ? type : DATUM_NULL, .number = number});
}
