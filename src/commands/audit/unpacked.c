#include "commands/audit/unpacked.h"

#include <errno.h>
#include <sys/stat.h>

#include "base/files.h"
#include "net/scratch.h"

/* An archive's folder is PREFIX, the scratch folder's random characters, a slash, and its number in eight digits. */
#define PREFIX "/pqtoll-unpacked-"
enum { NUMBER_BYTES = 8 };

struct Unpacked {
    Scratch *scratch;    /* archives hold keys and secrets, which must not stay behind even after SIGKILL */
    GPtrArray *archives; /* their interned paths, by number */
};

Unpacked *unpacked_new(GError **error)
{
    g_autofree char *parent = realpath(g_get_tmp_dir(), NULL);
    Scratch *scratch = parent ? scratch_new_in(parent, PREFIX) : NULL;
    if (!scratch)
        return error_fault_null(error, "cannot make a folder in %s: %s. Set TMPDIR", g_get_tmp_dir(),
                                g_strerror(errno));
    return heap_new(Unpacked, scratch, g_ptr_array_new());
}

void unpacked_free(Unpacked *unpacked)
{
    if (!unpacked)
        return;
    scratch_free(unpacked->scratch);
    g_ptr_array_unref(unpacked->archives);
    g_free(unpacked);
}

const char *unpacked_add(Unpacked *unpacked, const char *archive, GError **error)
{
    const char *top = intern_printf("%s/%0*u", unpacked->scratch->path, NUMBER_BYTES, unpacked->archives->len);
    g_ptr_array_add(unpacked->archives, (gpointer)g_intern_string(archive));
    return files_make_folder(top, S_IRWXU, error) ? top : NULL;
}

/* The length of the archive's folder at the start of a path; 0 where it is in none. */
static gsize top_length(const char *path)
{
    const char *prefix = strstr(path, PREFIX);
    gsize length = prefix ? (gsize)(prefix - path) + strlen(PREFIX) + SCRATCH_RANDOM_BYTES + 1 + NUMBER_BYTES : 0;
    return length <= strlen(path) ? length : 0;
}

static gboolean exists(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0;
}

/* The archive may hold "/" in any folder above the file, or hold only a folder that the path passes through. */
static const char *find_absolute(const char *top, const char *member, const char *path)
{
    for (const char *slash = member; slash; slash = strchr(slash + 1, '/')) {
        g_autofree char *whole = g_strdup_printf("%s%.*s%s", top, (int)(slash - member), member, path);
        if (exists(whole))
            return g_intern_string(whole);
    }
    const char *end = *member ? strchr(member + 1, '/') : NULL;
    g_autofree char *first = end ? g_strndup(member, end + 1 - member) : NULL;
    const char *rest = first ? strstr(path, first) : NULL;
    return intern_printf("%s%s", top, rest ? rest : path);
}

const char *unpacked_confine(const char *file, const char *path)
{
    gsize length = top_length(file);
    if (length == 0)
        return path;
    g_autofree char *top = g_strndup(file, length), *real = realpath(path, NULL);
    gboolean starts_inside = g_str_has_prefix(path, top);
    if (starts_inside && real && g_str_has_prefix(real, top))
        return path;
    /* A final slash tells FreeRADIUS that it is a folder. */
    g_autofree char *plain = g_canonicalize_filename(starts_inside ? path + length : path, "/");
    const char *inside = intern_printf("%s%s", plain, g_str_has_suffix(path, "/") ? "/" : "");
    return starts_inside ? intern_printf("%s%s", top, inside) : find_absolute(top, file + length, inside);
}

/* An archive's own path is in the folder of the one that holds it, so this repeats until none is left. */
const char *unpacked_rename_text(const Unpacked *unpacked, const char *original)
{
    if (!unpacked || !original || !strstr(original, unpacked->scratch->path))
        return original;
    gsize skip = strlen(unpacked->scratch->path) + 1;
    g_autoptr(GString) text = g_string_new(original);
    for (const char *at; (at = strstr(text->str, unpacked->scratch->path)) && strlen(at) >= skip + NUMBER_BYTES;) {
        g_autofree char *digits = g_strndup(at + skip, NUMBER_BYTES);
        guint64 number = g_ascii_strtoull(digits, NULL, 10);
        if (number >= unpacked->archives->len)
            break;
        gssize offset = at - text->str;
        g_string_erase(text, offset, (gssize)(skip + NUMBER_BYTES));
        g_string_insert(text, offset, unpacked->archives->pdata[number]);
    }
    return intern_take(g_utf8_make_valid(text->str, -1));
}

json_t *unpacked_rename(const Unpacked *unpacked, json_t *json)
{
    if (!unpacked)
        return json;
    if (json_is_string(json) && strstr(json_string_value(json), unpacked->scratch->path))
        json_string_set(json, unpacked_rename_text(unpacked, json_string_value(json)));
    for (gsize i = 0; i < json_array_size(json); i++)
        unpacked_rename(unpacked, json_array_get(json, i));
    for (void *at = json_object_iter(json); at; at = json_object_iter_next(json, at))
        unpacked_rename(unpacked, json_object_iter_value(at));
    return json;
}
