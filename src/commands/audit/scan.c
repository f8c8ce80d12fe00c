/* Reads each file by its format, or says why it was not judged. */
#include "config/formats.h"

#include "base/files.h"
#include "base/text.h"
#include "commands/audit/archive.h"
#include "commands/audit/listing.h"
#include "config/chain_members.h"
#include "config/freeradius/raddb.h"

typedef struct {
    Audit *audit;
    guint nesting; /* of archives */
    ArchiveTotals totals;
} Scan;

/* What is to become of a file. */
typedef struct {
    const ConfigFormat *format; /* NULL where it is not to be judged */
    const char *unassessed;     /* why not, where it looks like network configuration */
    gboolean is_note;
} Classification;

static const char *looks_like(const char *what)
{
    return what ? intern_printf("It looks like %s.", what) : NULL;
}

static gboolean may_be_note(Scan *scan, const Entry *entry)
{
    return !entry->is_named && !lookalikes_find(scan->audit, "live", entry->path);
}

/* Returns what a file of no known format looks like, or NULL. */
static const char *guess_content(Scan *scan, const Entry *entry, const char *text)
{
    const char *what = lookalikes_find(scan->audit, "name", entry->path);
    what = what ? what : lookalikes_find(scan->audit, "text", text);
    what = what ? what : lookalikes_find(scan->audit, "command", text);
    if (what)
        return what;
    what = lookalikes_find(scan->audit, "settings", text);
    return what && !raddb_is_auxiliary(entry->path) ? what : NULL;
}

static void classify_freeradius(Scan *scan, const Entry *entry, Classification *kind)
{
    Unincluded use = raddb_classify(entry->raddb, entry->is_overlay, entry->path);
    if (use == UNINCLUDED_IN_USE)
        facts_assume(scan->audit->facts,
                     "%s lacks files that its radiusd.conf includes, so it is taken to be laid over a "
                     "stock folder. Its files that nothing here includes are judged on their own.",
                     entry->raddb);
    else
        kind->format = NULL;
    if (use == UNINCLUDED_UNSURE)
        kind->unassessed =
            "It has FreeRADIUS's settings, but radiusd.conf does not include it. If the server reads it, give "
            "it to audit by name.";
}

/* Whether it is a note or a log, where its name does not tell. A device's configuration may open with a banner, or be
 * in a terminal's log, so one of a known kind is no prose. */
static gboolean is_prose(const Audit *audit, const char *path, const char *text, gboolean has_format)
{
    gboolean reads_so =
        lookalikes_find(audit, "log", path) ||
        (lookalikes_find(audit, "plain", path) &&
         (lookalikes_find(audit, "prose", text) || (has_format && lookalikes_find(audit, "quoting", text))));
    return reads_so && (has_format || !lookalikes_find(audit, "text", text));
}

static Classification classify(Scan *scan, const Entry *entry, const char *text)
{
    Audit *audit = scan->audit;
    Classification kind = {0};
    if (may_be_note(scan, entry) && text &&
        (g_str_has_prefix(text, "#!") || lookalikes_find(audit, "script", entry->path)))
        return (Classification){NULL, looks_like(lookalikes_find(audit, "command", text)), TRUE};
    if (!entry->is_named && lookalikes_find(audit, "result", text))
        return (Classification){.is_note = TRUE};
    const ConfigFormat *format = formats_recognise(audit->files, entry->path, text);
    gboolean is_quotable = format && format->is_quotable;
    if (!entry->is_named && (!format || is_quotable) && is_prose(audit, entry->path, text, is_quotable))
        return (Classification){.is_note = TRUE};
    if (!format)
        kind.unassessed = looks_like(guess_content(scan, entry, text));
    else if (!format->parse)
        kind.unassessed = looks_like(lookalikes_find(audit, "text", text));
    else if (is_quotable && !entry->is_named && lookalikes_find(audit, "embedding", entry->path))
        kind.unassessed = "It holds a configuration inside another format.";
    else if (text && (strstr(text, "{{") || strstr(text, "{%") || strstr(text, "<%")))
        kind.unassessed = looks_like(lookalikes_find(audit, "template", text));
    kind.format = kind.unassessed ? NULL : format;
    if (kind.format && format->parse == freeradius_parse && entry->raddb)
        classify_freeradius(scan, entry, &kind);
    return kind;
}

/* Returns FALSE where it is no configuration to judge. */
static gboolean read_configuration(Scan *scan, const Entry *entry, GBytes *bytes)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) unwrapped = apple_unwrap(bytes, entry->path, &error);
    g_autofree char *text = text_decode(unwrapped ? unwrapped : bytes);
    const ConfigFormat *format = classify(scan, entry, text).format;
    if (!error && (!format || !format->parse))
        return FALSE;
    gboolean read = !error && formats_read(scan->audit->facts, format, entry->path, text, &error);
    audit_record(scan->audit, entry->path, read ? format->name : NULL, error);
    return TRUE;
}

/* In a folder, what looks neither like a certificate nor like network configuration is passed over. */
static void read_other(Scan *scan, const Entry *entry, GBytes *bytes)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *text = text_decode(bytes);
    Classification kind = classify(scan, entry, text);
    if (kind.unassessed)
        (void)error_unsupported(&error, "%s", kind.unassessed);
    if (kind.unassessed || kind.is_note) {
        audit_record(scan->audit, entry->path, NULL, error);
        return;
    }
    gboolean is_der = !text && *(const guint8 *)g_bytes_get_data(bytes, NULL) == 0x30;
    gboolean read = certificates_read(scan->audit->facts, (Location){FORMAT_CERTIFICATE, entry->path}, bytes, &error);
    if (!read && !kind.format && !(is_der && (entry->is_named || chain_members_are_pkcs12(bytes)))) {
        g_clear_error(&error);
        if (entry->is_named)
            (void)error_input(&error, "%s is %s. docs/audit.md lists the formats.", entry->path,
                              g_bytes_get_size(bytes) ? "no configuration, certificate or capture" : "empty");
    }
    audit_record(scan->audit, entry->path, read ? FORMAT_CERTIFICATE : NULL, error);
}

void audit_bytes(Audit *audit, const char *name, GBytes *bytes)
{
    Scan scan = {audit};
    Entry entry = {g_intern_string(name), TRUE};
    if (!read_configuration(&scan, &entry, bytes))
        read_other(&scan, &entry, bytes);
}

static void scan_paths(Scan *scan, const char *const *paths);

static gboolean scan_archive(Scan *scan, const char *path, GBytes *bytes, GError **error)
{
    Audit *audit = scan->audit;
    if (scan->nesting == ARCHIVE_MOST_NESTING)
        return error_input(error, "%s passes the limit of %d archives inside each other", path, ARCHIVE_MOST_NESTING);
    if (scan->nesting == 0)
        scan->totals = (ArchiveTotals){0};
    audit->unpacked = audit->unpacked ? audit->unpacked : unpacked_new(error);
    const char *top = audit->unpacked ? unpacked_add(audit->unpacked, path, error) : NULL;
    if (!top || !archive_unpack(bytes, path, top, &scan->totals, error))
        return FALSE;
    scan->nesting++;
    scan_paths(scan, (const char *const[]){top, NULL});
    scan->nesting--;
    return TRUE;
}

/* An archive may be larger than any other file. NULL without an error once it has been scanned. */
static GBytes *read_content(Scan *scan, const Entry *entry, GError **error)
{
    const char *path = entry->path;
    g_autoptr(GError) unread = NULL;
    g_autoptr(GBytes) bytes = files_read(path, CONFIG_MOST_FILE_BYTES, &unread);
    g_autoptr(GMappedFile) large =
        unread && g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_mapped_file_new(path, FALSE, NULL) : NULL;
    bytes = large ? g_mapped_file_get_bytes(large) : bytes;
    gboolean is_binary = bytes && g_bytes_get_size(bytes) > 0 &&
                         !g_utf8_validate_len(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), NULL);
    Packing packing = is_binary ? archive_identify(bytes, path, error) : PACKING_NONE;
    if (packing == PACKING_FOLDER)
        (void)scan_archive(scan, path, bytes, error);
    if (packing == PACKING_FOLDER || packing == PACKING_DAMAGED)
        return NULL;
    gboolean is_empty = bytes && g_bytes_get_size(bytes) == 0;
    if ((is_binary || is_empty) && lookalikes_find(scan->audit, packing == PACKING_FILE ? "tar" : "archive", path))
        (void)error_input(error, "%s is damaged: it has the name of an archive, but not the content", path);
    else if (packing == PACKING_FILE)
        return archive_decompress(bytes, path, CONFIG_MOST_FILE_BYTES, error);
    else if (unread)
        g_propagate_error(error, g_steal_pointer(&unread));
    else
        return g_steal_pointer(&bytes);
    return NULL;
}

/* Returns the file's content. NULL where nothing is left to do: it was read before, cannot be read, or is a note, a
 * capture or an archive. */
static GBytes *read_once(Scan *scan, const Entry *entry)
{
    Audit *audit = scan->audit;
    if (config_file_state(audit->files, entry->path) >= (entry->is_named ? FILE_DONE : FILE_PASSED_OVER))
        return NULL;
    g_autoptr(GError) error = NULL;
    if (may_be_note(scan, entry) && lookalikes_find(scan->audit, "note", entry->path)) {
        audit_record(audit, entry->path, NULL, NULL);
        return NULL;
    }
    if (capture_is_one(entry->path)) {
        gboolean read = capture_audit(audit, (Location){"capture", entry->path}, &error);
        audit_record(audit, entry->path, read ? "capture" : NULL, error);
        return NULL;
    }
    GBytes *bytes = read_content(scan, entry, &error);
    if (error) /* a log may have any size */
        audit_record(audit, entry->path, NULL,
                     !entry->is_named && lookalikes_find(scan->audit, "log", entry->path) ? NULL : error);
    return bytes;
}

/* Configurations come first, so that a file that one of them names is judged once, in its role. */
static void scan_paths(Scan *scan, const char *const *paths)
{
    g_autoptr(GArray) entries = listing_make(scan->audit, paths);
    g_autoptr(GPtrArray) others = g_ptr_array_new();
    for (guint i = 0; i < entries->len; i++) {
        Entry *entry = &g_array_index(entries, Entry, i);
        g_autoptr(GBytes) bytes = read_once(scan, entry);
        if (!bytes || read_configuration(scan, entry, bytes))
            continue;
        if (g_file_test(entry->path, G_FILE_TEST_IS_REGULAR))
            g_ptr_array_add(others, entry);
        else /* a pipe cannot be read again */
            read_other(scan, entry, bytes);
    }
    for (guint i = 0; i < others->len; i++) {
        const Entry *entry = others->pdata[i];
        g_autoptr(GBytes) bytes = read_once(scan, entry);
        if (bytes)
            read_other(scan, entry, bytes);
    }
}

void audit_paths(Audit *audit, const char *const *paths)
{
    scan_paths(&(Scan){audit}, paths);
}
