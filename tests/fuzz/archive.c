/* Unpacks an archive or a compressed file. It must be unpacked or refused, and no link in it may lead outside. */
#include "commands/audit/archive.h"

#include "base/files.h"
#include "commands/audit/unpacked.h"
#include "config/files.h"
#include "fuzz.h"

static void check_links(const char *top, const char *folder)
{
    g_autoptr(GPtrArray) paths = config_list_folder(folder);
    for (guint i = 0; paths && i < paths->len; i++) {
        g_autofree char *real = realpath(paths->pdata[i], NULL);
        g_assert_true(!real || g_str_has_prefix(real, top));
        if (!g_file_test(paths->pdata[i], G_FILE_TEST_IS_SYMLINK))
            check_links(top, paths->pdata[i]);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static Unpacked *unpacked;
    g_autoptr(GBytes) bytes = g_bytes_new_static(data, size);
    g_autoptr(GError) error = NULL;
    Packing packing = archive_identify(bytes, "input", &error);
    g_assert_true((packing == PACKING_DAMAGED) == (error != NULL));
    if (packing == PACKING_FILE) {
        g_autoptr(GBytes) content = archive_decompress(bytes, "input", 1 << 20, &error);
        g_assert_true(!content != !error);
    } else if (packing == PACKING_FOLDER) {
        unpacked = unpacked ? unpacked : unpacked_new(NULL);
        const char *top = unpacked_add(unpacked, "input", NULL);
        /* With little room left, so that each run is quick. */
        ArchiveTotals totals = {ARCHIVE_MOST_BYTES - (1 << 20), ARCHIVE_MOST_ENTRIES - 200};
        gboolean is_whole = archive_unpack(bytes, "input", top, &totals, &error);
        g_assert_true(is_whole == !error);
        check_links(top, top);
        files_remove_tree(top);
    }
    return 0;
}
