#include "base/text.h"

#include <unicode/ucnv.h>
#include <uniconv.h>

GString *text_convert(const char *block, gsize size, const char **encoding)
{
    int32_t mark_size = 0;
    if (!*encoding) {
        UErrorCode status = U_ZERO_ERROR;
        const char *marked = ucnv_detectUnicodeSignature(block, (int32_t)MIN(size, G_MAXINT32), &mark_size, &status);
        *encoding = marked && !g_str_equal(marked, "UTF-8") ? marked : "autodetect_utf8";
    }
    /* The terminating NUL is converted too. Without it, a final Latin-1 letter would be dropped as incomplete UTF-8. */
    g_autoptr(GString) input = g_string_new_len(block + mark_size, (gssize)size - mark_size);
    size_t length = 0;
    g_autofree guint8 *text =
        u8_conv_from_encoding(*encoding, iconveh_error, input->str, input->len + 1, NULL, NULL, &length);
    return text ? g_string_new_len((char *)text, (gssize)length - (length > 0 && text[length - 1] == '\0')) : NULL;
}

char *text_decode(GBytes *bytes)
{
    gsize size = 0;
    const char *data = g_bytes_get_data(bytes, &size), *encoding = NULL;
    g_autoptr(GString) text = text_convert(data ? data : "", size, &encoding);
    if (!text || !g_utf8_validate_len(text->str, text->len, NULL))
        return NULL;
    text_replace(text->str, "\r\n", "\n");
    return g_strdelimit(g_string_free(g_steal_pointer(&text), FALSE), "\r", '\n');
}

char *text_decode_secret(GBytes *bytes)
{
    gsize size = 0;
    const char *data = g_bytes_get_data(bytes, &size);
    UErrorCode status = U_ZERO_ERROR;
    /* UTF-7's mark is plain ASCII, with which a random secret may start. */
    if (size > 0 && *data != '+' && ucnv_detectUnicodeSignature(data, (int32_t)size, NULL, &status))
        return text_decode(bytes);
    return size > 0 && memchr(data, '\0', size) ? NULL : g_strndup(data ? data : "", size);
}

void text_replace(char *text, const char *from, const char *to)
{
    char *end = text;
    while (*text) {
        if (*text == *from && strncmp(text, from, strlen(from)) == 0) {
            end = mempcpy(end, to, strlen(to));
            text += strlen(from);
        } else {
            *end++ = *text++;
        }
    }
    *end = '\0';
}

void text_remove_invisible(char *text)
{
    /* A byte-order mark from files joined with cat, a zero-width space, DOS's end of file, two no-break spaces. */
    static const char *const plain[][2] = {
        {"\ufeff", ""}, {"\u200b", ""}, {"\x1a", ""}, {"\u00a0", " "}, {"\u202f", " "}};
    for (gsize i = 0; i < G_N_ELEMENTS(plain); i++)
        text_replace(text, plain[i][0], plain[i][1]);
}
