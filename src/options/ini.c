#include "options/ini.h"

#include "base/text.h"

static void clear_entry(gpointer data)
{
    IniEntry *entry = data;
    g_free(entry->key);
    g_free(entry->value);
}

/* A comment starts a line or follows a space, outside quotes. */
static char *strip_comment(char *line)
{
    char quote = '\0';
    for (char *at = line; *at; at++) {
        gboolean starts_word = at == line || strchr(" \t=:,]", at[-1]);
        if (*at == quote)
            quote = '\0';
        else if (!quote && starts_word && strchr("\"'", *at) && strchr(at + 1, *at))
            quote = *at;
        else if (!quote && strchr("#;", *at) && (at == line || strchr(" \t]", at[-1])))
            *at-- = '\0';
    }
    return g_strstrip(line);
}

/* Word processors and web pages put typographic quotes in place of plain ones. */
static GStrv split_lines(const char *text)
{
    static const char *const quotes[][2] = {{"\u201c", "\""}, {"\u201d", "\""}, {"\u2018", "'"}, {"\u2019", "'"}};
    g_autofree char *plain = g_strdup(text);
    text_remove_invisible(plain);
    for (gsize i = 0; i < G_N_ELEMENTS(quotes); i++)
        text_replace(plain, quotes[i][0], quotes[i][1]);
    return g_strsplit(plain, "\n", -1);
}

static gboolean continues_a_list(const char *line)
{
    return *line != '[' && !strpbrk(line, "=:");
}

/* Reads a value and its continuation lines. Leaves `line` at the last one. */
static char *read_value(const char *start, char ***line)
{
    GString *value = g_string_new(start + strspn(start, " \t"));
    while ((value->len == 0 || value->str[value->len - 1] == ',') && (*line)[1] &&
           continues_a_list(strip_comment((*line)[1]))) {
        const char *next = *++*line;
        g_string_append_printf(value, "%s%s", value->len && *next ? " " : "", next);
    }
    return g_string_free(value, FALSE);
}

GArray *ini_parse(const char *text, const char *path, GError **error)
{
    g_auto(GStrv) lines = split_lines(text);
    g_autoptr(GArray) entries = array_new(IniEntry);
    g_array_set_clear_func(entries, clear_entry);
    for (char **line = lines; *line; line++) {
        const char *content = strip_comment(*line);
        gsize length = strlen(content), key_length = strcspn(content, "=:");
        IniEntry entry = {(guint)(line - lines) + 1};
        if (length == 0)
            continue;
        if (*content == '[' && content[length - 1] != ']')
            return error_input_null(error, "%s:%u: a section's name must end with ]", path, entry.line);
        entry.key = g_strstrip(*content == '[' ? g_strndup(content + 1, length - 2) : g_strndup(content, key_length));
        if (*content != '[')
            entry.value = content[key_length] ? read_value(content + key_length + 1, &line) : g_strdup("yes");
        g_array_append_val(entries, entry);
    }
    return g_steal_pointer(&entries);
}
