#include "output/row_template.h"

#include "base/json_path.h"
#include "output/csv.h"
#include "output/text.h"

/* A mark is the index between two of these, which neither format escapes and no shape holds. */
#define MARK "`"

typedef struct {
    const char *text;
    gssize length;
    gint index; /* of the datum after it; -1 for none */
} Segment;

struct RowTemplate {
    gboolean is_csv;
    GStrv pieces;
    GArray *segments;
};

void row_template_mark(json_t *shape, const char *path, guint index)
{
    json_set_at(shape, path, json_sprintf(MARK "%u" MARK, index));
}

RowTemplate *row_template_new(const char *printed, gboolean is_csv)
{
    RowTemplate *row_template = heap_new(RowTemplate, is_csv, g_strsplit(printed, MARK, -1), array_new(Segment));
    guint count = g_strv_length(row_template->pieces);
    for (guint i = 0; i < count; i += 2) {
        /* In JSON a mark is a string, and its quotes go with it. */
        gboolean is_last = i + 1 == count;
        const char *text = row_template->pieces[i] + (!is_csv && i > 0);
        array_add(row_template->segments, Segment, text, (gssize)strlen(text) - (!is_csv && !is_last),
                  is_last ? -1 : (gint)g_ascii_strtoll(row_template->pieces[i + 1], NULL, 10));
    }
    return row_template;
}

void row_template_free(RowTemplate *row_template)
{
    g_strfreev(row_template->pieces);
    g_array_unref(row_template->segments);
    g_free(row_template);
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
        text_append_decimal(out, datum->number, datum->type == DATUM_NS ? MS_DECIMALS : 0);
    else if (is_csv)
        csv_append_text(out, datum->text);
    else
        (datum->type == DATUM_LIST ? append_json_list : append_json_text)(out, datum->text);
}

void row_template_fill(const RowTemplate *row_template, const Datum *data, GString *out)
{
    for (guint i = 0; i < row_template->segments->len; i++) {
        const Segment *segment = &g_array_index(row_template->segments, Segment, i);
        g_string_append_len(out, segment->text, segment->length);
        if (segment->index >= 0)
            append_datum(out, &data[segment->index], row_template->is_csv);
    }
}
