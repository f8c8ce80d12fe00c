#include "crypto/pem.h"

#include "base/text.h"

char *pem_tidy(GBytes *bytes)
{
    gsize size = 0;
    const guint8 *data = g_bytes_get_data(bytes, &size);
    gboolean is_der = size >= 2 && data[0] == 0x30 && data[1] >= 0x80;
    g_autofree char *text = is_der ? NULL : text_decode(bytes);
    if (!text)
        return NULL;
    text_remove_invisible(text);
    /* Where files were joined with cat, one without a last line end runs into the next. */
    g_autoptr(GString) joined = g_string_new(text);
    g_string_replace(joined, "-----BEGIN ", "\n-----BEGIN ", 0);
    g_auto(GStrv) lines = g_strsplit(joined->str, "\n", -1);
    GString *tidy = g_string_new(NULL);
    for (char **line = lines; *line; line++) {
        /* RFC 1421: a blank line follows the headers of an encrypted key. */
        if (*g_strstrip(*line))
            g_string_append_printf(tidy, "%s\n%s", *line, g_str_has_prefix(*line, "DEK-Info:") ? "\n" : "");
    }
    return g_string_free(tidy, FALSE);
}

char *pem_take_text(BIO *memory)
{
    char *data = NULL;
    long size = BIO_get_mem_data(memory, &data);
    return g_strndup(data ? data : "", (gsize)size);
}
