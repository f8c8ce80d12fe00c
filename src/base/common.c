#include "base/common.h"

#include <errno.h>
#include <unistd.h>

const char *intern_take(char *text)
{
    const char *interned = g_intern_string(text);
    g_free(text);
    return interned;
}

const char *intern_printf(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return intern_take(text);
}

void list_append(GString *list, const char *separator, const char *item)
{
    g_string_append(list, list->len > 0 ? separator : "");
    g_string_append(list, item);
}

void descriptor_close(const int *fd)
{
    int cause = errno;
    if (*fd >= 0)
        close(*fd);
    errno = cause;
}
