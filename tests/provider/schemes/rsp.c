#include "schemes/rsp.h"

GStrv vector_lines(const char *name)
{
    g_autofree char *path = g_build_filename(SHARED_FOLDER, "algorithms", "vectors", name, NULL);
    if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
        g_test_skip_printf("the public test file %s is not beside this checkout", name);
        return NULL;
    }
    g_autofree char *text = NULL;
    g_assert_true(g_file_get_contents(path, &text, NULL, NULL));
    return g_strsplit_set(text, "\n", -1);
}

GPtrArray *rsp_read(const char *name)
{
    g_auto(GStrv) lines = vector_lines(name);
    return lines ? rsp_parse(lines) : NULL;
}

GPtrArray *rsp_parse(GStrv lines)
{
    GPtrArray *records = g_ptr_array_new_with_free_func((GDestroyNotify)g_hash_table_unref);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) parts = g_strsplit(*line, "=", 2);
        if (**line == '#' || g_strv_length(parts) != 2)
            continue;
        if (g_str_equal(g_strstrip(parts[0]), "count"))
            g_ptr_array_add(records, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free));
        g_assert_cmpuint(records->len, >, 0);
        g_hash_table_insert(records->pdata[records->len - 1], g_strdup(parts[0]), g_strdup(g_strstrip(parts[1])));
    }
    g_assert_cmpuint(records->len, >, 0);
    return records;
}

GByteArray *bytes_from_hex(const char *hex)
{
    GByteArray *bytes = g_byte_array_new();
    for (; *hex; hex += 2) {
        g_assert_true(g_ascii_isxdigit(hex[0]) && g_ascii_isxdigit(hex[1]));
        uint8_t byte = g_ascii_xdigit_value(hex[0]) << 4 | g_ascii_xdigit_value(hex[1]);
        g_byte_array_append(bytes, &byte, 1);
    }
    return bytes;
}

GByteArray *rsp_bytes(GHashTable *record, const char *field)
{
    const char *hex = g_hash_table_lookup(record, field);
    if (!hex)
        g_error("a record has no field %s", field);
    return bytes_from_hex(hex);
}

void rsp_append(GString *text, const char *field, const uint8_t *bytes, size_t size)
{
    static const char digits[] = "0123456789ABCDEF";
    g_string_append_printf(text, "%s = ", field);
    for (size_t i = 0; i < size; i++) {
        g_string_append_c(text, digits[bytes[i] >> 4]);
        g_string_append_c(text, digits[bytes[i] & 15]);
    }
    g_string_append_c(text, '\n');
}
