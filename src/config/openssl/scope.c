/* No file says which OpenSSL configuration its program reads, so this goes by where the files lie. */
#include "config/openssl/openssl.h"

static char *folder_of(const char *file)
{
    g_autofree char *folder = g_path_get_dirname(file);
    return g_strdup(config_real_path(folder));
}

/* A folder with two configurations maps to NULL, since either may apply. */
static GHashTable *index_by_folder(const GArray *all)
{
    GHashTable *by_folder = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < all->len; i++) {
        OpensslDefaults *defaults = &g_array_index(all, OpensslDefaults, i);
        char *folder = folder_of(defaults->file);
        g_hash_table_insert(by_folder, folder, g_hash_table_contains(by_folder, folder) ? NULL : defaults);
    }
    return by_folder;
}

static gpointer find_above(GHashTable *by_folder, const TlsEndpoint *endpoint)
{
    g_autofree char *folder = folder_of(endpoint->most.where.file);
    gpointer found = NULL;
    while (!g_hash_table_lookup_extended(by_folder, folder, NULL, &found) && strchr(folder, '/'))
        *strrchr(folder, '/') = '\0';
    return found;
}

/* The path up to its etc, which is empty for this machine's. NULL where it is in none. */
static char *machine_of(const char *file)
{
    g_autofree char *folder = folder_of(file), *inside = g_strconcat(folder, "/", NULL);
    const char *etc = g_strrstr(inside, "/etc/");
    return etc ? g_strndup(inside, etc - inside) : NULL;
}

/* Whether they are in copies of two machines' etc. */
static gboolean lie_apart(const OpensslDefaults *defaults, const TlsEndpoint *endpoint)
{
    g_autofree char *one = machine_of(defaults->file), *other = machine_of(endpoint->most.where.file);
    return one && *one && other && *other && !g_str_equal(one, other);
}

/* The system's own, where both files are in one machine's etc. */
static gpointer find_systems(GHashTable *by_folder, const TlsEndpoint *endpoint)
{
    g_autofree char *inside = machine_of(endpoint->most.where.file);
    if (!inside)
        return NULL;
    g_autofree char *debians = g_strconcat(inside, "/etc/ssl", NULL);
    g_autofree char *fedoras = g_strconcat(inside, "/etc/pki/tls", NULL);
    return g_hash_table_lookup(by_folder, g_hash_table_contains(by_folder, debians) ? debians : fedoras);
}

GPtrArray *openssl_find_defaults(const GArray *all, const GArray *endpoints)
{
    GPtrArray *found = g_ptr_array_new();
    g_ptr_array_set_size(found, (gint)endpoints->len);
    if (all->len == 0)
        return found;
    g_autoptr(GHashTable) by_folder = index_by_folder(all);
    g_autoptr(GHashTable) of_servers = g_hash_table_new(NULL, NULL), with_programs = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < found->len; i++) {
        const TlsEndpoint *endpoint = &g_array_index(endpoints, TlsEndpoint, i);
        if (!endpoint->on_openssl || endpoint->is_remote)
            continue;
        found->pdata[i] = find_above(by_folder, endpoint);
        g_hash_table_add(with_programs, found->pdata[i]);
        if (!endpoint->is_client)
            g_hash_table_add(of_servers, found->pdata[i]);
    }
    gpointer only = all->len == 1 ? all->data : NULL;
    for (guint i = 0; i < found->len; i++) {
        const TlsEndpoint *endpoint = &g_array_index(endpoints, TlsEndpoint, i);
        if (!endpoint->on_openssl || endpoint->is_remote)
            continue;
        if (endpoint->is_client && g_hash_table_contains(of_servers, found->pdata[i]))
            found->pdata[i] = NULL;
        if (!found->pdata[i])
            found->pdata[i] = find_systems(by_folder, endpoint);
        /* One that was given beside the servers, and lies with no other program's files, is meant for them. */
        if (!found->pdata[i] && !endpoint->is_client && only && !g_hash_table_contains(with_programs, only) &&
            !lie_apart(only, endpoint))
            found->pdata[i] = only;
    }
    return found;
}
