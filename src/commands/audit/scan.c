/* Hands each file to the reader of its format, or says why none judged it. */
#include "config/formats.h"

#include "base/files.h"
#include "base/names.h"
#include "base/text.h"
#include "commands/audit/archive.h"
#include "commands/audit/certificate_links.h"
#include "commands/audit/listing.h"
#include "config/freeradius/raddb.h"
#include "record/cell.h"

/* Those that are told by a single line, which a note can quote. */
#define LINE_FORMATS "wpa_supplicant networkmanager openssl freeradius hostapd radsecproxy iwd ifcfg"

typedef struct {
    Audit *audit;
    Lookalikes *lookalikes;
    guint nesting; /* of archives */
    ArchiveTotals totals;
} Walk;

/* A file's content, and what is to become of it. */
typedef struct {
    char *text;
    const Format *format;   /* NULL where it is not to be judged */
    const char *unassessed; /* why not, where it looks like network configuration */
    gboolean is_note;
} Sorting;

static void clear_sorting(Sorting *sorting)
{
    g_free(sorting->text);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sorting, clear_sorting)

static const char *looks_like(const char *what)
{
    return what ? intern_printf("It looks like %s.", what) : NULL;
}

static gboolean may_be_note(Walk *walk, const Entry *entry)
{
    return !entry->is_named && !lookalikes_find(walk->lookalikes, "live", entry->path);
}

/* What it looks like, where no reader knows it. */
static const char *name_stranger(Walk *walk, const Entry *entry, const char *text)
{
    const char *what = lookalikes_find(walk->lookalikes, "name", entry->path);
    what = what ? what : lookalikes_find(walk->lookalikes, "text", text);
    what = what ? what : lookalikes_find(walk->lookalikes, "command", text);
    if (what)
        return what;
    what = lookalikes_find(walk->lookalikes, "settings", text);
    return what && !raddb_is_auxiliary(entry->path) ? what : NULL;
}

static void sort_freeradius(Walk *walk, const Entry *entry, Sorting *sorting)
{
    Stray stray = raddb_sort(entry->raddb, entry->is_overlay, entry->path);
    if (stray == STRAY_JUDGED)
        audit_assume(walk->audit,
                     intern_printf("%s lacks files that its radiusd.conf includes, so it is taken to be laid over a "
                                   "stock folder. Its files that nothing here includes are judged on their own.",
                                   entry->raddb));
    else
        sorting->format = NULL;
    if (stray == STRAY_UNASSESSED)
        sorting->unassessed =
            "It has FreeRADIUS's settings, but radiusd.conf does not include it. If the server reads it, give "
            "it to audit by name.";
}

/* For a name that does not tell. A device's configuration may open with a banner, or be in a terminal's log, so one of
 * a known kind is no prose. */
static gboolean is_prose(Lookalikes *lookalikes, const char *path, const char *text, gboolean has_format)
{
    gboolean reads_so =
        lookalikes_find(lookalikes, "log", path) ||
        (lookalikes_find(lookalikes, "plain", path) &&
         (lookalikes_find(lookalikes, "prose", text) || (has_format && lookalikes_find(lookalikes, "quoting", text))));
    return reads_so && (has_format || !lookalikes_find(lookalikes, "text", text));
}

static Sorting sort(Walk *walk, const Entry *entry, GBytes *bytes)
{
    Lookalikes *lookalikes = walk->lookalikes;
    Sorting sorting = {text_decode(bytes)};
    const char *text = sorting.text;
    if (may_be_note(walk, entry) && text &&
        (g_str_has_prefix(text, "#!") || lookalikes_find(lookalikes, "script", entry->path)))
        return (Sorting){sorting.text, NULL, looks_like(lookalikes_find(lookalikes, "command", text)), TRUE};
    if (!entry->is_named && lookalikes_find(lookalikes, "result", text))
        return (Sorting){sorting.text, .is_note = TRUE};
    const Format *format = formats_recognise(walk->audit, text);
    gboolean is_quotable = format && names_list_has(LINE_FORMATS, format->name);
    if (!entry->is_named && (!format || is_quotable) && is_prose(lookalikes, entry->path, text, is_quotable))
        return (Sorting){sorting.text, .is_note = TRUE};
    if (!format)
        sorting.unassessed = looks_like(name_stranger(walk, entry, text));
    else if (!format->read)
        sorting.unassessed = looks_like(lookalikes_find(lookalikes, "text", text));
    else if (is_quotable && !entry->is_named && lookalikes_find(lookalikes, "embedding", entry->path))
        sorting.unassessed = "It holds a configuration inside another format.";
    else if (text && (strstr(text, "{{") || strstr(text, "{%") || strstr(text, "<%")))
        sorting.unassessed = looks_like(lookalikes_find(lookalikes, "template", text));
    sorting.format = sorting.unassessed ? NULL : format;
    if (sorting.format && format->read == freeradius_read && entry->raddb)
        sort_freeradius(walk, entry, &sorting);
    return sorting;
}

/* Gives FALSE where it is no configuration to judge. */
static gboolean read_configuration(Walk *walk, const Entry *entry, GBytes *bytes)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) unwrapped = apple_unwrap(bytes, entry->path, &error);
    g_auto(Sorting) sorting = sort(walk, entry, unwrapped ? unwrapped : bytes);
    const Format *format = sorting.format;
    if (!error && (!format || !format->read))
        return FALSE;
    gsize items = 0;
    gboolean read = !error && tree_count_items(sorting.text, entry->path, &items, &error) &&
                    format->read(walk->audit, (Site){format->name, entry->path}, sorting.text, &error);
    audit_record(walk->audit, entry->path, read ? format->name : NULL, error);
    return TRUE;
}

/* In a folder, what looks neither like a certificate nor like network configuration is passed over. */
static void read_other(Walk *walk, const Entry *entry, GBytes *bytes)
{
    g_autoptr(GError) error = NULL;
    g_auto(Sorting) sorting = sort(walk, entry, bytes);
    if (sorting.unassessed)
        (void)error_unassessed(&error, "%s", sorting.unassessed);
    if (sorting.unassessed || sorting.is_note) {
        audit_record(walk->audit, entry->path, NULL, error);
        return;
    }
    gboolean is_der = !sorting.text && *(const guint8 *)g_bytes_get_data(bytes, NULL) == 0x30;
    gboolean read = certificates_read(walk->audit, (Site){FORMAT_CERTIFICATE, entry->path}, bytes, &error);
    if (!read && !sorting.format && !(is_der && (entry->is_named || certificate_links_are_pkcs12(bytes)))) {
        g_clear_error(&error);
        if (entry->is_named)
            (void)error_input(&error, "%s is %s. docs/audit.md lists the formats.", entry->path,
                              g_bytes_get_size(bytes) ? "no configuration, certificate or capture" : "empty");
    }
    audit_record(walk->audit, entry->path, read ? FORMAT_CERTIFICATE : NULL, error);
}

void audit_bytes(Audit *audit, const char *name, GBytes *bytes)
{
    g_autoptr(Lookalikes) lookalikes = lookalikes_new();
    Walk walk = {audit, lookalikes};
    Entry entry = {g_intern_string(name), TRUE};
    if (!read_configuration(&walk, &entry, bytes))
        read_other(&walk, &entry, bytes);
}

static void walk_paths(Walk *walk, const char *const *paths);

static gboolean walk_archive(Walk *walk, const char *path, GBytes *bytes, GError **error)
{
    Audit *audit = walk->audit;
    if (walk->nesting == ARCHIVE_MOST_NESTING)
        return error_input(error, "%s passes the limit of %d archives inside each other", path, ARCHIVE_MOST_NESTING);
    if (walk->nesting == 0)
        walk->totals = (ArchiveTotals){0};
    audit->unpacked = audit->unpacked ? audit->unpacked : unpacked_new(error);
    const char *top = audit->unpacked ? unpacked_add(audit->unpacked, path, error) : NULL;
    if (!top || !archive_unpack(bytes, path, top, &walk->totals, error))
        return FALSE;
    walk->nesting++;
    walk_paths(walk, (const char *const[]){top, NULL});
    walk->nesting--;
    return TRUE;
}

/* An archive may be larger than any other file. NULL without an error once it has been walked. */
static GBytes *read_content(Walk *walk, const Entry *entry, GError **error)
{
    const char *path = entry->path;
    g_autoptr(GError) unread = NULL;
    g_autoptr(GBytes) bytes = files_read(path, AUDIT_MOST_FILE_BYTES, &unread);
    g_autoptr(GMappedFile) large =
        unread && g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_mapped_file_new(path, FALSE, NULL) : NULL;
    bytes = large ? g_mapped_file_get_bytes(large) : bytes;
    gboolean is_binary = bytes && g_bytes_get_size(bytes) > 0 &&
                         !g_utf8_validate_len(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), NULL);
    Packing packing = is_binary ? archive_identify(bytes, path, error) : PACKING_NONE;
    if (packing == PACKING_FOLDER)
        (void)walk_archive(walk, path, bytes, error);
    if (packing == PACKING_FOLDER || packing == PACKING_DAMAGED)
        return NULL;
    gboolean is_empty = bytes && g_bytes_get_size(bytes) == 0;
    if ((is_binary || is_empty) && lookalikes_find(walk->lookalikes, packing == PACKING_FILE ? "tar" : "archive", path))
        (void)error_input(error, "%s is damaged: it has the name of an archive, but not the content", path);
    else if (packing == PACKING_FILE)
        return archive_decompress(bytes, path, AUDIT_MOST_FILE_BYTES, error);
    else if (unread)
        g_propagate_error(error, g_steal_pointer(&unread));
    else
        return g_steal_pointer(&bytes);
    return NULL;
}

/* NULL where nothing is left to do: it was read before, cannot be read, or is a note, a capture or an archive. */
static GBytes *read_once(Walk *walk, const Entry *entry)
{
    Audit *audit = walk->audit;
    if (audit_file_state(audit, entry->path) >= (entry->is_named ? FILE_DONE : FILE_PASSED_OVER))
        return NULL;
    g_autoptr(GError) error = NULL;
    if (may_be_note(walk, entry) && lookalikes_find(walk->lookalikes, "note", entry->path)) {
        audit_record(audit, entry->path, NULL, NULL);
        return NULL;
    }
    if (capture_is_one(entry->path)) {
        gboolean read = capture_audit(audit, (Site){"capture", entry->path}, &error);
        audit_record(audit, entry->path, read ? "capture" : NULL, error);
        return NULL;
    }
    GBytes *bytes = read_content(walk, entry, &error);
    if (error) /* a log may have any size */
        audit_record(audit, entry->path, NULL,
                     !entry->is_named && lookalikes_find(walk->lookalikes, "log", entry->path) ? NULL : error);
    return bytes;
}

/* Configurations come first, so that a file that one of them names is judged once, in its role. */
static void walk_paths(Walk *walk, const char *const *paths)
{
    g_autoptr(GArray) entries = listing_make(walk->audit, walk->lookalikes, paths);
    g_autoptr(GPtrArray) others = g_ptr_array_new();
    for (guint i = 0; i < entries->len; i++) {
        Entry *entry = &g_array_index(entries, Entry, i);
        g_autoptr(GBytes) bytes = read_once(walk, entry);
        if (!bytes || read_configuration(walk, entry, bytes))
            continue;
        if (g_file_test(entry->path, G_FILE_TEST_IS_REGULAR))
            g_ptr_array_add(others, entry);
        else /* a pipe cannot be read again */
            read_other(walk, entry, bytes);
    }
    for (guint i = 0; i < others->len; i++) {
        const Entry *entry = others->pdata[i];
        g_autoptr(GBytes) bytes = read_once(walk, entry);
        if (bytes)
            read_other(walk, entry, bytes);
    }
}

void audit_paths(Audit *audit, const char *const *paths)
{
    g_autoptr(Lookalikes) lookalikes = lookalikes_new();
    walk_paths(&(Walk){audit, lookalikes}, paths);
}
