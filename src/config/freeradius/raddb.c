#include "config/freeradius/raddb.h"

#include "base/files.h"
#include "base/text.h"
#include "config/files.h"

#define INCLUDE "^[ \\t]*\\$INCLUDE[ \\t]+\"?(?:\\$\\{(?:confdir|raddbdir)\\}/)?([\\w.-][\\w./-]*)"
#define BACKUP "(~|\\.(bak|old|orig|save|swp|dist|example|sample|disabled|(dpkg|ucf)-\\w+|rpm(new|save|orig)))$"
#define STOCK_EXAMPLES "^/((templates|experimental|trigger)\\.conf|mods-config/.*)$"
#define STOCK_ENABLED "^/(mods-available/eap|sites-available/(default|inner-tunnel))$"
#define AUXILIARY                                                                                                      \
    "/((mods|sites)-(available|enabled)|mods-config|policy\\.d)/|/(dictionary[^/"                                      \
    "]*|trigger\\.conf|experimental\\.conf)$"

static gboolean matches(const char *pattern, const char *path)
{
    return g_regex_match_simple(pattern, path, G_REGEX_RAW, 0);
}

static gboolean has(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autoptr(GPtrArray) paths = config_list_folder(path);
    for (guint i = 0; paths && i < paths->len; i++)
        if (strrchr(paths->pdata[i], '/')[1] != '.')
            return TRUE;
    return !paths && g_file_test(path, G_FILE_TEST_EXISTS);
}

gboolean raddb_is_overlay(const char *folder)
{
    g_autofree char *path = g_build_filename(folder, "radiusd.conf", NULL);
    g_autoptr(GBytes) bytes = files_read(path, CONFIG_MOST_FILE_BYTES, NULL);
    g_autofree char *text = bytes ? text_decode(bytes) : NULL;
    g_autoptr(GRegex) include = g_regex_new(INCLUDE, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(include, text ? text : "", 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *name = g_match_info_fetch(match, 1);
        if (!has(folder, name))
            return TRUE;
    }
    return FALSE;
}

gboolean raddb_is_link_text(const char *text)
{
    return matches("\\A[./][\\w./-]*/(mods|sites)-available/[\\w.-]+$", text);
}

char *raddb_above(const char *path)
{
    g_autofree char *whole = g_canonicalize_filename(path, NULL), *folder = g_path_get_dirname(whole);
    return matches("/(mods|sites)-(available|enabled)$", folder) ? g_path_get_dirname(folder) : NULL;
}

/* A stock folder has dozens of modules and sites that nothing enables. A folder with only a few has the operator's own,
 * which the stock folder's links may enable. */
static Unincluded classify_available(const char *folder, gboolean is_overlay, const char *name)
{
    g_autoptr(GString) enabled = g_string_new(name);
    g_string_replace(enabled, "-available/", "-enabled/", 1);
    gboolean is_stock = has(folder, "mods-available/always") && has(folder, "mods-available/expr");
    if (has(folder, enabled->str))
        return UNINCLUDED_UNUSED;
    if (matches(STOCK_ENABLED, name))
        return is_overlay ? UNINCLUDED_IN_USE : is_stock ? UNINCLUDED_UNUSED : UNINCLUDED_UNSURE;
    return is_overlay && !is_stock ? UNINCLUDED_UNSURE : UNINCLUDED_UNUSED;
}

Unincluded raddb_classify(const char *folder, gboolean is_overlay, const char *path)
{
    g_autofree char *name = g_build_filename("/", path + strlen(folder), NULL);
    if (matches(BACKUP, name) || matches(STOCK_EXAMPLES, name))
        return UNINCLUDED_UNUSED;
    if (matches("^/(mods|sites)-available/", name))
        return classify_available(folder, is_overlay, name);
    return is_overlay ? UNINCLUDED_IN_USE : UNINCLUDED_UNSURE;
}

gboolean raddb_is_auxiliary(const char *path)
{
    g_autofree char *whole = g_canonicalize_filename(path, NULL);
    return matches(AUXILIARY, whole);
}
