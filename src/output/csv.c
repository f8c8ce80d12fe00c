#include "output/csv.h"

#include "record/cell.h"

/* Most texts need no escaping, and a capture has millions of them. */
void csv_append_text(GString *out, const char *text)
{
    if (!text || !*text)
        return;
    const char *plain_end = text + g_ascii_isalnum(*text);
    while (plain_end > text && g_ascii_isprint(*plain_end) && *plain_end != ',' && *plain_end != ';' &&
           *plain_end != '"')
        plain_end++;
    if (!*plain_end) {
        g_string_append_len(out, text, plain_end - text);
        return;
    }
    gboolean quoted = strpbrk(text, ",\"\r\n;") != NULL;
    g_string_append(out, quoted ? "\"" : "");
    const char *first = text + strspn(text, " ");
    g_string_append(out, *first && strchr("=+-@\t\r\n", *first) ? "'" : "");
    for (; *text; text++) {
        /* CSV is often read on a terminal. In UTF-8 the C1 controls are C2 80 to C2 9F. */
        gboolean is_c1 = *text == '\xc2' && (text[1] & 0xe0) == 0x80;
        text += is_c1;
        if (is_c1 || (g_ascii_iscntrl(*text) && *text != '\n'))
            g_string_append_c(out, '?');
        else
            g_string_append_len(out, *text == '"' ? "\"\"" : text, *text == '"' ? 2 : 1);
    }
    g_string_append(out, quoted ? "\"" : "");
}

static void append_value(GString *out, const json_t *value)
{
    if (json_is_string(value))
        csv_append_text(out, json_string_value(value));
    else if (json_is_boolean(value))
        g_string_append(out, json_is_true(value) ? "true" : "false");
    else if (json_is_integer(value))
        g_string_append_printf(out, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
    else if (json_is_real(value))
        g_string_append_printf(out, "%.15g", json_real_value(value));
}

static void flatten_into(json_t *flat, const char *prefix, const json_t *object)
{
    /* So that the columns do not depend on whether anything failed. */
    g_autoptr(json_t) no_failure = json_pack("{sn sn sn sn}", "id", "message", "fix", "by");
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach ((json_t *)object, name, value) {
        g_autofree char *path = prefix ? g_strconcat(prefix, "_", name, NULL) : g_strdup(name);
        if (json_is_object(value) || (json_is_null(value) && g_str_equal(path, "failure")))
            flatten_into(flat, path, json_is_object(value) ? value : no_failure);
        else if (!json_is_array(value))
            json_object_set(flat, path, value);
    }
}

json_t *csv_flatten(const json_t *object)
{
    json_t *flat = json_object();
    flatten_into(flat, NULL, object);
    return flat;
}

void csv_append_row(GString *out, json_t *columns, const json_t *row)
{
    for (void *column = json_object_iter(columns); column; column = json_object_iter_next(columns, column)) {
        g_string_append(out, column == json_object_iter(columns) ? "" : ",");
        if (row)
            append_value(out, json_object_get(row, json_object_iter_key(column)));
        else
            csv_append_text(out, json_object_iter_key(column));
    }
}
