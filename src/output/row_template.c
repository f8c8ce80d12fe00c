#include "output/row_template.h"

#include "output/csv.h"

/* A mark is the index between two of these, which neither format escapes and no shape holds. */
#define MARK "`"

typedef struct {
    const char *text;
    gssize length;
    gint index; /* of the datum after it; -1 for none */
} DeviceDelay;

struct RowTemplate {
    gboolean is_csv;
    GStrv pieces;
    GArray *device_delays;
};

void row_template_mark(json_t *shape, const char *path, guint index)
{
    gsize length = strcspn(path, ".");
    g_autofree char *name = g_strndup(path, length);
    if (!path[length]) {
        json_object_set_new(shape, name, json_sprintf(MARK "%u" MARK, index));
        return;
    }
    if (!json_is_object(json_object_get(shape, name)))
        json_object_set_new(shape, name, json_object());
    row_template_mark(json_object_get(shape, name), path + length + 1, index);
}

RowTemplate *row_template_new(const char *printed, gboolean is_csv)
{
    RowTemplate *row_template = g_new(RowTemplate, 1);
    *row_template =
        (RowTemplate){is_csv, g_strsplit(printed, MARK, -1), g_array_new(FALSE, FALSE, sizeof(DeviceDelay))};
    guint count = g_strv_length(row_template->pieces);
    for (guint i = 0; i < count; i += 2) {
        /* In JSON a mark is a string, and its quotes go with it. */
        gboolean is_last = i + 1 == count;
        const char *text = row_template->pieces[i] + (!is_csv && i > 0);
        DeviceDelay device_delay = {text, (gssize)strlen(text) - (!is_csv && !is_last),
                                    is_last ? -1 : (gint)g_ascii_strtoll(row_template->pieces[i + 1], NULL, 10)};
        g_array_append_val(row_template->device_delays, device_delay);
    }
    return row_template;
}

void row_template_free(RowTemplate *row_template)
{
    g_strfreev(row_template->pieces);
    g_array_unref(row_template->device_delays);
    g_free(row_template);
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

void row_template_fill(const RowTemplate *row_template, const Datum *data, GString *out)
{
    for (guint i = 0; i < row_template->device_delays->len; i++) {
        const DeviceDelay *device_delay = &g_array_index(row_template->device_delays, DeviceDelay, i);
        g_string_append_len(out, device_delay->text, device_delay->length);
        if (device_delay->index >= 0)
            append_datum(out, &data[device_delay->index], row_template->is_csv);
    }
}
