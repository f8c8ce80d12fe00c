#include "config/lines.h"

gboolean lines_next_key_value(KeyValueLines *lines)
{
    while (lines->rest) {
        char *line = g_strstrip(strsep(&lines->rest, "\n"));
        lines->where.line++;
        if (*line == '\0' || *line == '#')
            continue;
        lines->group = lines->has_groups && *line == '[' && g_str_has_suffix(line, "]") ? line + 1 : NULL;
        if (lines->group)
            line[strlen(line) - 1] = '\0';
        lines->name = lines->group ? NULL : g_strchomp(strsep(&line, "="));
        lines->value = lines->name && line ? g_strchug(line) : NULL;
        return TRUE;
    }
    return FALSE;
}

char *lines_next_joined(char **text, guint *number)
{
    char *line = strsep(text, "\n");
    ++*number;
    if (!line || line[strspn(line, " \t")] == '#')
        return line;
    for (char *end = line + strlen(line); *text && end > line && end[-1] == '\\'; ++*number) {
        const char *more = strsep(text, "\n");
        /* A quoted text that goes on in the next line may be indented there. */
        more += end - line > 1 && end[-2] == '"' ? strspn(more, " \t") : 0;
        gsize length = strlen(more);
        memmove(end - 1, more, length + 1);
        end += (gssize)length - 1;
    }
    return line;
}
