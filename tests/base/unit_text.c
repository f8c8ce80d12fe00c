/* Files as people save them become the same text, and secrets keep their bytes. */
#include <glib/gstdio.h>
#include <unistd.h>

#include "base/sheet.h"
#include "base/text.h"

#define CHECK(decode, saved, expected) check(decode, saved, sizeof(saved) - 1, expected)

static void check(char *(*decode)(GBytes *), const char *saved, gsize size, const char *expected)
{
    g_autoptr(GBytes) bytes = g_bytes_new(saved, size);
    g_autofree char *text = decode(bytes);
    g_assert_cmpstr(text, ==, expected);
}

static void test_encodings(void)
{
    CHECK(text_decode, "", "");
    CHECK(text_decode, "\xef\xbb\xbf", "");
    CHECK(text_decode, "\xef\xbb\xbfü\r\nx\ry\n", "ü\nx\ny\n");
    CHECK(text_decode, "\xff\xfe\xfc\0\r\0\n\0", "ü\n");
    CHECK(text_decode, "\xfe\xff\0\xfc\0\r\0\n", "ü\n");
    CHECK(text_decode, "B\xfcro", "Büro");
    CHECK(text_decode, "caf\xe9", "café");
    CHECK(text_decode, "\xef\xbb\xbfx\xfc", "xü");
    CHECK(text_decode, "x\0y", NULL);
    CHECK(text_decode, "x\0", NULL);
    CHECK(text_decode, "\xff\xfe\0\xd8x\0", NULL);
}

static void test_secrets(void)
{
    CHECK(text_decode_secret, "", "");
    CHECK(text_decode_secret, " s\xe9\xc2\xa0\x1a ", " s\xe9\xc2\xa0\x1a ");
    CHECK(text_decode_secret, "+/v8-x", "+/v8-x");
    CHECK(text_decode_secret, "\xef\xbb\xbfü\xc2\xa0", "ü\xc2\xa0");
    CHECK(text_decode_secret, "\xff\xfe\xfc\0", "ü");
    CHECK(text_decode_secret, "x\0y", NULL);
}

/* The row's length is odd in bytes and in UTF-16 units, so that each of its characters falls on the end of a block. */
static void test_characters_across_blocks(gconstpointer encoding)
{
    enum { ROWS = 20000 };
    g_autoptr(GString) text = g_string_new("\ufeff");
    for (guint row = 0; row < ROWS; row++)
        g_string_append(text, "ü€😀,1é\r\n");
    gsize size = 0;
    g_autofree char *saved = g_convert(text->str, -1, encoding, "UTF-8", NULL, &size, NULL), *path = NULL;
    close(g_file_open_tmp(NULL, &path, NULL));
    g_assert_true(g_file_set_contents(path, saved, (gssize)size, NULL));
    g_autoptr(Sheet) sheet = sheet_open(path, NULL);
    g_unlink(path);
    for (guint row = 1; row <= ROWS; row++) {
        g_assert_true(sheet_next(sheet, NULL));
        g_assert_cmpuint(sheet->line, ==, row);
        g_assert_cmpstr(sheet_text(sheet, 0), ==, "ü€😀");
        g_assert_cmpstr(sheet_text(sheet, 1), ==, "1é");
    }
    g_assert_false(sheet_next(sheet, NULL));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/text/encodings", test_encodings);
    g_test_add_func("/text/secrets", test_secrets);
    g_test_add_data_func("/text/blocks/utf-8", "UTF-8", test_characters_across_blocks);
    g_test_add_data_func("/text/blocks/utf-16le", "UTF-16LE", test_characters_across_blocks);
    g_test_add_data_func("/text/blocks/utf-16be", "UTF-16BE", test_characters_across_blocks);
    return g_test_run();
}
