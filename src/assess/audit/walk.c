/* Finds the files, and hands each to the reader of its format. */
#include "assess/audit/formats.h"

#include <errno.h>
#include <unistd.h>

#include "base/files.h"
#include "record/cell.h"

typedef struct {
    const char *path;
    gboolean is_named;      /* on the command line, and not just found in a folder */
    gboolean in_freeradius; /* below a radiusd.conf, which says what counts */
} Entry;

/* Gives FALSE where it is no configuration. */
static gboolean read_configuration(Audit *audit, const Entry *entry, GBytes *bytes)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) unwrapped = apple_unwrap(bytes, entry->path, &error);
    g_autofree char *text = audit_decode(unwrapped ? unwrapped : bytes);
    const Format *format = formats_recognise(audit, text);
    if (!error && (!format || !format->read))
        return FALSE;
    if (!error && entry->in_freeradius && format->read == freeradius_read) {
        audit_record(audit, entry->path, NULL, NULL);
        return TRUE;
    }
    gsize items = 0;
    gboolean read = !error && tree_count_items(text, entry->path, &items, &error) &&
                    format->read(audit, (Site){format->name, entry->path}, text, &error);
    audit_record(audit, entry->path, read ? format->name : NULL, error);
    return TRUE;
}

/* In a folder, what does not even look like a certificate is passed over. */
static void read_certificates(Audit *audit, const Entry *entry, GBytes *bytes)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *text = audit_decode(bytes);
    gboolean is_pem = formats_recognise(audit, text) != NULL;
    gboolean is_der = !text && *(const guint8 *)g_bytes_get_data(bytes, NULL) == 0x30;
    gboolean read = certificates_read(audit, (Site){FORMAT_CERTIFICATE, entry->path}, bytes, &error);
    if (!read && !is_pem && !(is_der && entry->is_named)) {
        g_clear_error(&error);
        if (entry->is_named)
            (void)error_input(&error, "%s is %s. docs/risk.md lists the formats.", entry->path,
                              g_bytes_get_size(bytes) ? "no configuration, certificate or capture" : "empty");
    }
    audit_record(audit, entry->path, read ? FORMAT_CERTIFICATE : NULL, error);
}

void audit_bytes(Audit *audit, const char *name, GBytes *bytes)
{
    Entry entry = {g_intern_string(name), TRUE};
    if (!read_configuration(audit, &entry, bytes))
        read_certificates(audit, &entry, bytes);
}

/* Hidden files, and links to folders, are left out. */
static void list(Audit *audit, Entry entry, GArray *entries)
{
    if (!g_file_test(entry.path, G_FILE_TEST_IS_DIR)) {
        if (entry.is_named || g_file_test(entry.path, G_FILE_TEST_IS_REGULAR))
            g_array_append_val(entries, entry);
        else
            audit_record(audit, entry.path, NULL, NULL);
        return;
    }
    g_autoptr(GPtrArray) paths = tree_list_folder(entry.path);
    if (!paths) {
        g_autoptr(GError) error = NULL;
        (void)error_input(&error, "cannot read the folder %s%s", entry.path,
                          access(entry.path, R_OK) != 0 ? intern_printf(": %s", g_strerror(errno)) : "");
        audit_record(audit, entry.path, NULL, error);
        return;
    }
    g_autofree char *main_path = g_build_filename(entry.path, "radiusd.conf", NULL);
    gboolean has_main = g_file_test(main_path, G_FILE_TEST_IS_REGULAR);
    if (has_main)
        list(audit, (Entry){g_intern_string(main_path)}, entries);
    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        if (strrchr(path, '/')[1] != '.' &&
            !(g_file_test(path, G_FILE_TEST_IS_SYMLINK) && g_file_test(path, G_FILE_TEST_IS_DIR)))
            list(audit, (Entry){g_intern_string(path), FALSE, entry.in_freeradius || has_main}, entries);
    }
}

/* NULL where nothing is left to do: it was read before, cannot be read, or is a capture. */
static GBytes *read_once(Audit *audit, const Entry *entry)
{
    if (audit_file_state(audit, entry->path) >= (entry->is_named ? FILE_DONE : FILE_PASSED_OVER))
        return NULL;
    g_autoptr(GError) error = NULL;
    if (capture_is_one(entry->path)) {
        gboolean read = capture_audit(audit, (Site){"capture", entry->path}, &error);
        audit_record(audit, entry->path, read ? "capture" : NULL, error);
        return NULL;
    }
    GBytes *bytes = files_read(entry->path, AUDIT_MOST_FILE_BYTES, &error);
    if (!bytes)
        audit_record(audit, entry->path, NULL, error);
    return bytes;
}

/* Configurations come first, so that a certificate that one of them names is judged once, in its role. */
void audit_paths(Audit *audit, const char *const *paths)
{
    g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(Entry));
    for (; *paths; paths++)
        list(audit, (Entry){g_intern_string(*paths), TRUE}, entries);
    g_autoptr(GPtrArray) others = g_ptr_array_new();
    for (guint i = 0; i < entries->len; i++) {
        Entry *entry = &g_array_index(entries, Entry, i);
        g_autoptr(GBytes) bytes = read_once(audit, entry);
        if (!bytes || read_configuration(audit, entry, bytes))
            continue;
        if (g_file_test(entry->path, G_FILE_TEST_IS_REGULAR))
            g_ptr_array_add(others, entry);
        else /* a pipe cannot be read again */
            read_certificates(audit, entry, bytes);
    }
    for (guint i = 0; i < others->len; i++) {
        const Entry *entry = others->pdata[i];
        g_autoptr(GBytes) bytes = read_once(audit, entry);
        if (bytes)
            read_certificates(audit, entry, bytes);
    }
}
