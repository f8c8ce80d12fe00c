#include "config/tree.h"

Location location_at(Location where, guint line)
{
    where.line = line;
    return where;
}

static Setting *add(Setting *parent, const char *name, const char *value, Location where)
{
    Setting *setting = g_new(Setting, 1);
    *setting = (Setting){g_strdup(name), g_strdup(value), .where = where, .parent = parent};
    if (tree_first(parent))
        ((Setting *)parent->children->pdata[parent->children->len - 1])->next = setting;
    if (parent)
        g_ptr_array_add(parent->children, setting);
    return setting;
}

Setting *tree_add_section(Setting *parent, const char *name, const char *label, Location where)
{
    Setting *section = add(parent, name, label, where);
    section->children = g_ptr_array_new_with_free_func((GDestroyNotify)tree_free);
    if (parent && !parent->sections)
        parent->sections = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    if (parent && !tree_section(parent, name))
        g_hash_table_insert(parent->sections, g_strdup(name), section);
    if (parent && label && !tree_labelled(parent, name, label))
        g_hash_table_insert(parent->sections, g_strjoin("\n", name, label, NULL), section);
    return section;
}

Setting *tree_new(Location where)
{
    return tree_add_section(NULL, "", NULL, where);
}

Setting *tree_add(Setting *section, const char *name, const char *value, Location where, Repeats repeats)
{
    Setting *setting = add(section, name, value, where);
    if (!section->values)
        section->values = g_hash_table_new(g_str_hash, g_str_equal);
    if (repeats == LAST_COUNTS || !tree_find(section, name))
        g_hash_table_insert(section->values, setting->name, setting);
    return setting;
}

void tree_share(Setting *section, const Setting *other)
{
    g_ptr_array_unref(section->children);
    section->values = other->values ? g_hash_table_ref(other->values) : NULL;
    section->sections = other->sections ? g_hash_table_ref(other->sections) : NULL;
    section->children = g_ptr_array_ref(other->children);
}

void tree_free(Setting *setting)
{
    g_clear_pointer(&setting->values, g_hash_table_unref);
    g_clear_pointer(&setting->sections, g_hash_table_unref);
    g_clear_pointer(&setting->children, g_ptr_array_unref);
    g_free(setting->name);
    g_free(setting->value);
    g_free(setting);
}

Setting *tree_first(const Setting *section)
{
    return section && section->children && section->children->len ? section->children->pdata[0] : NULL;
}

Setting *tree_find(const Setting *section, const char *name)
{
    return section && section->values ? g_hash_table_lookup(section->values, name) : NULL;
}

Setting *tree_section(const Setting *section, const char *name)
{
    return section && section->sections ? g_hash_table_lookup(section->sections, name) : NULL;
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

gboolean tree_is(const Setting *setting, const char *name)
{
    return setting->children && g_str_equal(setting->name, name);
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

const char *tree_text_or(const Setting *section, const char *names, const char *fallback)
{
    const Setting *setting = tree_any(section, names);
    return setting ? setting->value : fallback;
}

Location tree_location(const Setting *section, const char *name)
{
    const Setting *setting = tree_find(section, name);
    Location where = section->where;
    if (setting) {
        where.file = setting->where.file;
        where.line = setting->where.line;
    }
    return where;
}

void tree_set_from(Setting *target, const char *name, const char *value, const Setting *source, const char *origin)
{
    if (value)
        tree_add(target, name, value, location_at(target->where, tree_location(source, origin).line), LAST_COUNTS);
}

void tree_copy(Setting *target, const Setting *source, const Rename *renames)
{
    for (; renames->from; renames++)
        tree_set_from(target, renames->to, tree_text_or(source, renames->from, NULL), source, renames->from);
}
