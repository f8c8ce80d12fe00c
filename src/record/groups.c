#include "record/groups.h"

Groups *groups_new(void)
{
    Groups *groups = g_new(Groups, 1);
    *groups = (Groups){g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref),
                       g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    return groups;
}

void groups_free(Groups *groups)
{
    g_ptr_array_unref(groups->all);
    g_hash_table_unref(groups->by_key);
    g_free(groups);
}

void groups_add(Groups *groups, char *key, gpointer member)
{
    GPtrArray *group = g_hash_table_lookup(groups->by_key, key);
    if (!group)
        g_ptr_array_add(groups->all, group = g_ptr_array_new());
    g_hash_table_insert(groups->by_key, key, group);
    g_ptr_array_add(group, member);
}
