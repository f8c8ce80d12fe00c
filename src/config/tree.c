#include "config/tree.h"

enum { MOST_INCLUDED_FILES = 20000, MOST_ITEMS = 500000 };

static Setting *add(Setting *parent, const char *name, const char *value, Site place)
{
    Setting *setting = g_new(Setting, 1);
    *setting = (Setting){g_strdup(name), g_strdup(value), .place = place, .parent = parent};
    if (parent)
        g_ptr_array_add(parent->children, setting);
    return setting;
}

Setting *tree_add_section(Setting *parent, const char *name, const char *label, Site place)
{
    Setting *section = add(parent, name, label, place);
    section->children = g_ptr_array_new_with_free_func((GDestroyNotify)tree_free);
    section->values = g_hash_table_new(g_str_hash, g_str_equal);
    section->sections = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    if (parent && !tree_section(parent, name))
        g_hash_table_insert(parent->sections, g_strdup(name), section);
    if (parent && label && !tree_labelled(parent, name, label))
        g_hash_table_insert(parent->sections, g_strjoin("\n", name, label, NULL), section);
    return section;
}

Setting *tree_add(Setting *section, const char *name, const char *value, Site place, Repeats repeats)
{
    Setting *setting = add(section, name, value, place);
    if (repeats == LAST_COUNTS || !tree_find(section, name))
        g_hash_table_insert(section->values, setting->name, setting);
    return setting;
}

void tree_free(Setting *setting)
{
    if (setting->children) {
        g_hash_table_unref(setting->values);
        g_hash_table_unref(setting->sections);
        g_ptr_array_unref(setting->children);
    }
    g_free(setting->name);
    g_free(setting->value);
    g_free(setting);
}

Setting *tree_find(const Setting *section, const char *name)
{
    return section ? g_hash_table_lookup(section->values, name) : NULL;
}

Setting *tree_section(const Setting *section, const char *name)
{
    return section ? g_hash_table_lookup(section->sections, name) : NULL;
}

Setting *tree_labelled(const Setting *section, const char *name, const char *label)
{
    g_autofree char *key = g_strjoin("\n", name, label, NULL);
    return tree_section(section, key);
}

const char *tree_text(const Setting *section, const char *name)
{
    const Setting *setting = tree_find(section, name);
    return setting ? setting->value : NULL;
}

const Setting *tree_root(const Setting *section)
{
    while (section->parent)
        section = section->parent;
    return section;
}

Setting *tree_any(const Setting *section, const char *names)
{
    g_auto(GStrv) list = g_strsplit(names, " ", -1);
    for (char **name = list; *name; name++) {
        Setting *setting = tree_find(section, *name);
        if (setting && setting->value && *setting->value)
            return setting;
    }
    return NULL;
}

Site tree_place(const Setting *section, const char *name)
{
    const Setting *setting = tree_find(section, name);
    Site place = section->place;
    if (setting) {
        place.file = setting->place.file;
        place.line = setting->place.line;
    }
    return place;
}

static gint compare_paths(gconstpointer a, gconstpointer b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

GPtrArray *tree_list_folder(const char *folder)
{
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    if (!entries)
        return NULL;
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    for (const char *name = g_dir_read_name(entries); name; name = g_dir_read_name(entries))
        g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
    g_ptr_array_sort(paths, compare_paths);
    return paths;
}

gboolean tree_count_items(const char *text, const char *path, gsize *items, GError **error)
{
    for (; (text = strpbrk(text, "\n,{<")); text++)
        ++*items;
    return *items <= MOST_ITEMS ||
           error_input(error, "%s passes the limit of 500,000 lines, sections and elements", path);
}

GPtrArray *tree_list_included(const Audit *audit, Includes *includes, const char *folder)
{
    GPtrArray *paths = audit->opens_files && includes->files <= MOST_INCLUDED_FILES ? tree_list_folder(folder) : NULL;
    includes->files += paths != NULL;
    return paths;
}

char *tree_include(Audit *audit, Includes *includes, Site place, const char *path)
{
    const char *real = audit->opens_files ? audit_real_path(path) : NULL, *refusal = NULL;
    for (guint i = 0; real && i < includes->depth; i++)
        if (includes->open[i] == real)
            refusal = intern_printf("%s includes itself.", path);
    if (++includes->files > MOST_INCLUDED_FILES || includes->depth == G_N_ELEMENTS(includes->open) ||
        includes->bytes > AUDIT_MOST_FILE_BYTES)
        refusal = "The includes pass the limit of 16 levels, 20,000 files or 16 MiB.";
    if (refusal) {
        audit_report(audit, place, "unknown-setting", refusal);
        return NULL;
    }
    g_autofree char *text = audit_open_text(audit, place, path);
    g_autoptr(GError) error = NULL;
    if (!text)
        return NULL;
    includes->bytes += strlen(text);
    if (!tree_count_items(text, path, &includes->items, &error)) {
        audit_record(audit, path, NULL, error);
        return NULL;
    }
    includes->open[includes->depth++] = real;
    return g_steal_pointer(&text);
}

char *tree_next_line(char **text, guint *number)
{
    char *line = strsep(text, "\n");
    ++*number;
    if (!line || line[strspn(line, " \t")] == '#')
        return line;
    for (char *end = line + strlen(line); *text && end > line && end[-1] == '\\'; ++*number) {
        const char *more = strsep(text, "\n");
        /* A quoted text that goes on in the next line may be indented there. */
        more += end - line > 1 && end[-2] == '"' ? strspn(more, " \t") : 0;
        gsize length = strlen(more);
        memmove(end - 1, more, length + 1);
        end += (gssize)length - 1;
    }
    return line;
}
