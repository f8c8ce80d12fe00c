#include "output/row_template.h"

#include "output/csv.h"

/* A mark is the index between two of these, which neither format escapes and no shape holds. */
#define MARK "`"

typedef struct {
    const char *text;
    gssize length;
    gint index; /* of the datum after it; -1 for none */
} Stretch;

struct Stencil {
    gboolean is_csv;
    GStrv pieces;
    GArray *stretches;
};

void stencil_mark(json_t *shape, const char *path, guint index)
{
    gsize length = strcspn(path, ".");
    g_autofree char *name = g_strndup(path, length);
    if (!path[length]) {
        json_object_set_new(shape, name, json_sprintf(MARK "%u" MARK, index));
        return;
    }
    if (!json_is_object(json_object_get(shape, name)))
        json_object_set_new(shape, name, json_object());
    stencil_mark(json_object_get(shape, name), path + length + 1, index);
}

Stencil *stencil_new(const char *printed, gboolean is_csv)
{
    Stencil *stencil = g_new(Stencil, 1);
    *stencil = (Stencil){is_csv, g_strsplit(printed, MARK, -1), g_array_new(FALSE, FALSE, sizeof(Stretch))};
    guint count = g_strv_length(stencil->pieces);
    for (guint i = 0; i < count; i += 2) {
        /* In JSON a mark is a string, and its quotes go with it. */
        gboolean is_last = i + 1 == count;
        const char *text = stencil->pieces[i] + (!is_csv && i > 0);
        Stretch stretch = {text, (gssize)strlen(text) - (!is_csv && !is_last),
                           is_last ? -1 : (gint)g_ascii_strtoll(stencil->pieces[i + 1], NULL, 10)};
        g_array_append_val(stencil->stretches, stretch);
    }
    return stencil;
}

void stencil_free(Stencil *stencil)
{
    g_strfreev(stencil->pieces);
    g_array_unref(stencil->stretches);
    g_free(stencil);
}

/* printf would take most of a capture's time. The number is not negative. */
static void append_decimal(GString *out, gint64 number, guint decimals)
{
    char digits[32], *end = digits + sizeof digits, *at = end;
    for (; decimals > 0 && number % 10 == 0; decimals--)
        number /= 10;
    for (guint place = 0; number > 0 || place <= decimals; place++, number /= 10) {
        if (place == decimals && place > 0)
            *--at = '.';
        *--at = (char)('0' + number % 10);
    }
    g_string_append_len(out, at, end - at);
}

static void append_json_text(GString *out, const char *text)
{
    const char *end = text;
    while (g_ascii_isprint(*end) && *end != '"' && *end != '\\')
        end++;
    if (!*end) {
        g_string_append_c(g_string_append_len(g_string_append_c(out, '"'), text, end - text), '"');
        return;
    }
    g_autoptr(json_t) value = json_text(text);
    g_autofree char *escaped = json_dumps(value, JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
    g_string_append(out, escaped);
}

static void append_json_list(GString *out, const char *words)
{
    g_string_append_c(out, '[');
    while (*words) {
        gsize length = strcspn(words, " ");
        g_string_append_len(g_string_append_c(out, '"'), words, (gssize)length);
        g_string_append(out, words[length] ? "\", " : "\"");
        words += length + (words[length] != '\0');
    }
    g_string_append_c(out, ']');
}

static void append_datum(GString *out, const Datum *datum, gboolean is_csv)
{
    enum { MS_DECIMALS = 6 };
    if (datum->type == DATUM_NULL)
        g_string_append_len(out, "null", is_csv ? 0 : 4);
    else if (datum->type == DATUM_SWITCH)
        g_string_append(out, datum->number ? "true" : "false");
    else if (datum->type == DATUM_COUNT || datum->type == DATUM_NS)
        append_decimal(out, datum->number, datum->type == DATUM_NS ? MS_DECIMALS : 0);
    else if (is_csv)
        csv_append_text(out, datum->text);
    else
        (datum->type == DATUM_LIST ? append_json_list : append_json_text)(out, datum->text);
}

void stencil_fill(const Stencil *stencil, const Datum *data, GString *out)
{
    for (guint i = 0; i < stencil->stretches->len; i++) {
        const Stretch *stretch = &g_array_index(stencil->stretches, Stretch, i);
        g_string_append_len(out, stretch->text, stretch->length);
        if (stretch->index >= 0)
            append_datum(out, &data[stretch->index], stencil->is_csv);
    }
}
