#include "commands/audit/archive.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <unistd.h>
#define ZLIB_CONST
#include <zlib.h>

#include "commands/audit/unpacked.h"

enum { BLOCK_BYTES = 65536, GZIP_WINDOW_BITS = 16 + MAX_WBITS };

/* Beside its content, tar takes a header and padding for each entry, and as much again for a long name. */
#define MOST_STREAM_BYTES (ARCHIVE_MOST_BYTES + (guint64)ARCHIVE_MOST_ENTRIES * 2048)

typedef struct archive Reader;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Reader, archive_read_free)

static gboolean fail_damaged(const char *path, const char *cause, GError **error)
{
    return error_input(error, "%s is damaged or cut short (%s)", path, cause ? cause : "it cannot be unpacked");
}

static gboolean fail_reading(Reader *reader, const char *path, GError **error)
{
    if (archive_read_has_encrypted_entries(reader) > 0)
        return error_input(error, "%s is encrypted. Unpack it with its password, and audit the folder", path);
    return fail_damaged(path, archive_error_string(reader), error);
}

static gboolean fail_too_large(const char *path, guint64 most_bytes, GError **error)
{
    return error_input(error, "%s unpacks past the limit of %u MiB. Unpack what matters, and audit that", path,
                       (guint)(most_bytes >> 20));
}

/* Without `as_archive`, what is left after decompression is one entry. The filters are named one by one, since some of
 * libarchive's others run programs. */
static Reader *open_reader(GBytes *bytes, gboolean as_archive, const char *path, GError **error)
{
    static int (*const filters[])(Reader *) = {archive_read_support_filter_gzip, archive_read_support_filter_bzip2,
                                               archive_read_support_filter_xz,   archive_read_support_filter_lzma,
                                               archive_read_support_filter_lzip, archive_read_support_filter_zstd,
                                               archive_read_support_filter_lz4,  archive_read_support_filter_compress};
    static int (*const formats[])(Reader *) = {archive_read_support_format_tar, archive_read_support_format_zip,
                                               archive_read_support_format_7zip, archive_read_support_format_cpio,
                                               archive_read_support_format_ar};
    g_autoptr(Reader) reader = archive_read_new();
    for (gsize i = 0; i < G_N_ELEMENTS(filters); i++)
        filters[i](reader);
    for (gsize i = 0; as_archive && i < G_N_ELEMENTS(formats); i++)
        formats[i](reader);
    archive_read_support_format_raw(reader);
    archive_read_support_format_empty(reader);
    if (archive_read_open_memory(reader, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)) == ARCHIVE_OK)
        return g_steal_pointer(&reader);
    (void)fail_reading(reader, path, error);
    return NULL;
}

Packing archive_identify(GBytes *bytes, const char *path, GError **error)
{
    g_autoptr(Reader) reader = open_reader(bytes, TRUE, path, error);
    struct archive_entry *entry = NULL;
    if (!reader || (archive_read_next_header(reader, &entry) < ARCHIVE_WARN && !fail_reading(reader, path, error)))
        return PACKING_DAMAGED;
    gboolean is_compressed = archive_filter_count(reader) > 1;
    if (archive_format(reader) == ARCHIVE_FORMAT_RAW || archive_format(reader) == ARCHIVE_FORMAT_EMPTY)
        return is_compressed ? PACKING_FILE : PACKING_NONE;
    /* Any file that starts with zeros passes for an empty tar. */
    return is_compressed || archive_file_count(reader) > 0 ? PACKING_FOLDER : PACKING_NONE;
}

/* libarchive leaves gzip's checksum unchecked, and a changed setting would be judged as if the file said so. */
static gboolean check_gzip(GBytes *bytes, const char *path, GError **error)
{
    gsize size = 0;
    const guint8 *data = g_bytes_get_data(bytes, &size);
    z_stream stream = {.next_in = data, .avail_in = (uInt)MIN(size, G_MAXUINT)};
    g_autofree guint8 *block = g_malloc(BLOCK_BYTES);
    guint64 total = 0;
    int status = inflateInit2(&stream, GZIP_WINDOW_BITS) == Z_OK ? Z_STREAM_END : Z_MEM_ERROR;
    while (status == Z_STREAM_END && stream.avail_in >= 2 && memcmp(stream.next_in, "\x1f\x8b", 2) == 0) {
        for (status = inflateReset(&stream); status == Z_OK && total <= MOST_STREAM_BYTES;) {
            stream.next_out = block;
            stream.avail_out = BLOCK_BYTES;
            status = inflate(&stream, Z_NO_FLUSH);
            total += BLOCK_BYTES - stream.avail_out;
        }
    }
    gboolean is_whole = status == Z_STREAM_END || (status == Z_OK ? fail_too_large(path, ARCHIVE_MOST_BYTES, error)
                                                                  : fail_damaged(path, stream.msg, error));
    inflateEnd(&stream);
    return is_whole;
}

/* To the end, where the checksums are. It goes into `content` unless that is NULL. */
static gboolean read_stream(GBytes *bytes, const char *path, guint64 most_bytes, GString *content, GError **error)
{
    g_autoptr(Reader) reader = open_reader(bytes, FALSE, path, error);
    if (!reader)
        return FALSE;
    if (archive_filter_count(reader) == 1)
        return TRUE;
    struct archive_entry *entry = NULL;
    const void *block = NULL;
    size_t size = 0;
    la_int64_t offset = 0;
    int status = archive_read_next_header(reader, &entry);
    while (status == ARCHIVE_OK && (status = archive_read_data_block(reader, &block, &size, &offset)) == ARCHIVE_OK) {
        if ((guint64)offset + size > most_bytes)
            return fail_too_large(path, MIN(most_bytes, ARCHIVE_MOST_BYTES), error);
        if (content)
            g_string_append_len(content, block, (gssize)size);
    }
    return status == ARCHIVE_EOF ? check_gzip(bytes, path, error) : fail_reading(reader, path, error);
}

GBytes *archive_decompress(GBytes *bytes, const char *path, gsize most_bytes, GError **error)
{
    g_autoptr(GString) content = g_string_new(NULL);
    return read_stream(bytes, path, most_bytes, content, error) ? g_string_free_to_bytes(g_steal_pointer(&content))
                                                                : NULL;
}

typedef struct {
    const char *path;
    const char *top;
    ArchiveTotals *totals;
    GHashTable *folders; /* that the members need */
    GHashTable *links;   /* their targets, by member */
    guint64 room_bytes;
    Reader *reader;
} Unpacking;

/* From "/", which stands for the archive's top. */
static char *name_member(const Unpacking *unpacking, const char *name, GError **error)
{
    g_autofree char *framed = g_strconcat("/", name ? name : "", "/", NULL);
    /* Some versions of Windows write zip files with backslashes. */
    if ((archive_format(unpacking->reader) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_ZIP)
        g_strdelimit(framed, "\\", '/');
    if (name && !strstr(framed, "/../") && strlen(framed) < PATH_MAX)
        return g_canonicalize_filename(framed + strspn(framed, "/"), "/");
    return error_input_null(error, "%s has an entry whose name leads outside it, or cannot be read", unpacking->path);
}

/* From the headers alone, so that nothing is written of an archive that is refused. */
static gboolean count_entry(Unpacking *unpacking, struct archive_entry *entry, char *member, GError **error)
{
    ArchiveTotals *totals = unpacking->totals;
    if (archive_entry_is_encrypted(entry))
        return fail_reading(unpacking->reader, unpacking->path, error);
    totals->bytes += (guint64)CLAMP(archive_entry_size(entry), 0, G_MAXUINT32);
    if (totals->bytes > ARCHIVE_MOST_BYTES)
        return fail_too_large(unpacking->path, ARCHIVE_MOST_BYTES, error);
    totals->entries++;
    if (archive_entry_filetype(entry) == AE_IFDIR)
        g_hash_table_add(unpacking->folders, g_strdup(member));
    for (char *slash; (slash = strrchr(member, '/')) > member;) {
        *slash = '\0';
        totals->entries += g_hash_table_add(unpacking->folders, g_strdup(member));
    }
    return totals->entries <= ARCHIVE_MOST_ENTRIES ||
           error_input(error, "%s passes the limit of 50,000 entries. Unpack what matters, and audit that",
                       unpacking->path);
}

static gboolean fail_writing(const Unpacking *unpacking, const char *member, GError **error)
{
    return error_input(error, "cannot unpack %s%s into %s: %s", unpacking->path, member, g_get_tmp_dir(),
                       g_strerror(errno));
}

/* A header may understate the size, or leave it out. */
static gboolean copy_content(Unpacking *unpacking, const char *member, int fd, GError **error)
{
    g_autofree char *block = g_malloc(BLOCK_BYTES);
    for (la_ssize_t size; (size = archive_read_data(unpacking->reader, block, BLOCK_BYTES)) != 0;) {
        if (size < 0)
            return fail_reading(unpacking->reader, unpacking->path, error);
        if ((guint64)size > unpacking->room_bytes)
            return fail_too_large(unpacking->path, ARCHIVE_MOST_BYTES, error);
        unpacking->room_bytes -= (guint64)size;
        errno = ENOSPC;
        if (write(fd, block, (gsize)size) != size)
            return fail_writing(unpacking, member, error);
    }
    return TRUE;
}

/* Symbolic links are made last, so that nothing is written through one. Devices and pipes are left out. */
static gboolean write_entry(Unpacking *unpacking, struct archive_entry *entry, char *member, GError **error)
{
    g_autofree char *place = g_strconcat(unpacking->top, member, NULL), *parent = g_path_get_dirname(place);
    mode_t type = archive_entry_filetype(entry);
    if (g_mkdir_with_parents(type == AE_IFDIR ? place : parent, S_IRWXU) != 0)
        return fail_writing(unpacking, member, error);
    g_autofree char *twin =
        archive_entry_hardlink(entry) ? name_member(unpacking, archive_entry_hardlink(entry), error) : NULL;
    if (archive_entry_hardlink(entry) && (!twin || g_str_equal(twin, member)))
        return twin != NULL;
    /* Of two entries with one name, the later counts. */
    unlink(place);
    g_hash_table_remove(unpacking->links, member);
    const char *target = twin ? g_hash_table_lookup(unpacking->links, twin) : archive_entry_symlink(entry);
    if (target) {
        g_hash_table_insert(unpacking->links, g_strdup(member), g_strdup(target));
        return TRUE;
    }
    if (twin && link(intern_printf("%s%s", unpacking->top, twin), place) != 0)
        return fail_writing(unpacking, member, error);
    if (type != AE_IFREG && !twin)
        return TRUE;
    int fd = open(place, O_WRONLY | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (fd < 0)
        return fail_writing(unpacking, member, error);
    gboolean copied = copy_content(unpacking, member, fd, error);
    close(fd);
    return copied;
}

typedef gboolean Visit(Unpacking *unpacking, struct archive_entry *entry, char *member, GError **error);

static gboolean visit_entries(Unpacking *unpacking, GBytes *bytes, Visit *visit, GError **error)
{
    g_autoptr(Reader) reader = open_reader(bytes, TRUE, unpacking->path, error);
    unpacking->reader = reader;
    struct archive_entry *entry = NULL;
    for (int status; reader && (status = archive_read_next_header(reader, &entry)) != ARCHIVE_EOF;) {
        if (status != ARCHIVE_OK && status != ARCHIVE_WARN)
            return fail_reading(reader, unpacking->path, error);
        g_autofree char *member = name_member(unpacking, archive_entry_pathname(entry), error);
        if (!member || !visit(unpacking, entry, member, error))
            return FALSE;
    }
    return reader != NULL;
}

static gboolean make_links(const Unpacking *unpacking, GError **error)
{
    GHashTableIter links;
    g_hash_table_iter_init(&links, unpacking->links);
    for (gpointer member, target; g_hash_table_iter_next(&links, &member, &target);) {
        const char *place = intern_printf("%s%s", unpacking->top, (char *)member);
        g_autofree char *parent = g_path_get_dirname(place);
        const char *named = g_path_is_absolute(target) ? target : intern_printf("%s/%s", parent, (char *)target);
        if (symlink(unpacked_confine(place, named), place) != 0)
            return fail_writing(unpacking, member, error);
    }
    return TRUE;
}

gboolean archive_unpack(GBytes *bytes, const char *path, const char *top, ArchiveTotals *totals, GError **error)
{
    g_autoptr(GHashTable) folders = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) links = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    Unpacking unpacking = {path,    top,   totals,
                           folders, links, ARCHIVE_MOST_BYTES - MIN(totals->bytes, ARCHIVE_MOST_BYTES)};
    /* libarchive converts names to the locale's character set, and gives up on those that do not fit. */
    locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL), before = uselocale(utf8);
    gboolean unpacked = visit_entries(&unpacking, bytes, count_entry, error) &&
                        read_stream(bytes, path, MOST_STREAM_BYTES, NULL, error) &&
                        visit_entries(&unpacking, bytes, write_entry, error) && make_links(&unpacking, error);
    totals->bytes = ARCHIVE_MOST_BYTES - unpacking.room_bytes;
    uselocale(before);
    if (utf8)
        freelocale(utf8);
    return unpacked;
}
