#include "assess/audit/freeradius_tunnels.h"

#include "assess/audit/freeradius_syntax.h"
#include "assess/audit/rules.h"
#include "base/names.h"

static char *instance_of(const Setting *module)
{
    return module->value ? module->value : module->name;
}

/* The modules without a tunnel go into `plain`. `owners` gets each tunnel's module, by its virtual server. */
static void list_modules(const Setting *parent, GPtrArray *plain, GHashTable *owners)
{
    for (guint i = 0; i < parent->children->len; i++) {
        Setting *module = parent->children->pdata[i];
        if (module->children && g_str_equal(module->name, "modules"))
            list_modules(module, plain, owners);
        if (!module->children || !g_str_equal(module->name, "eap"))
            continue;
        gboolean has_tunnel = FALSE;
        for (guint j = 0; j < module->children->len; j++) {
            const Setting *method = module->children->pdata[j];
            if (!method->children || !names_list_has(METHODS_WITH_TUNNEL, method->name))
                continue;
            const Setting *server = freeradius_find(method, "virtual_server");
            has_tunnel = TRUE;
            if (server)
                g_hash_table_insert(owners, server->value, instance_of(module));
        }
        if (!has_tunnel)
            g_ptr_array_add(plain, module);
    }
}

/* A dash marks a call as optional. */
static void list_calls(const Setting *section, GHashTable *calls)
{
    for (guint i = 0; i < section->children->len; i++) {
        const Setting *child = section->children->pdata[i];
        g_hash_table_add(calls, child->name + (*child->name == '-'));
        if (child->children)
            list_calls(child, calls);
    }
}

/* One that calls the tunnel's own module may be the outer server too. */
static gboolean is_inner_server(const Setting *server, GHashTable *owners)
{
    const char *owner = server->value ? g_hash_table_lookup(owners, server->value) : NULL;
    g_autoptr(GHashTable) calls = g_hash_table_new(g_str_hash, g_str_equal);
    list_calls(server, calls);
    return owner && !g_hash_table_contains(calls, owner);
}

GHashTable *freeradius_find_inner_modules(const Setting *root)
{
    g_autoptr(GPtrArray) plain = g_ptr_array_new();
    g_autoptr(GHashTable) owners = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) inside = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) outside = g_hash_table_new(g_str_hash, g_str_equal);
    list_modules(root, plain, owners);
    for (guint i = 0; i < root->children->len; i++) {
        const Setting *section = root->children->pdata[i];
        if (section->children && names_list_has("server policy authorize authenticate", section->name))
            list_calls(section, is_inner_server(section, owners) ? inside : outside);
    }
    GHashTable *inner = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < plain->len; i++) {
        const char *name = instance_of(plain->pdata[i]);
        if (tree_section(root, "server") ? g_hash_table_contains(inside, name) && !g_hash_table_contains(outside, name)
                                         : strstr(name, "inner") != NULL)
            g_hash_table_add(inner, plain->pdata[i]);
    }
    return inner;
}

static gboolean assigns(const Setting *section, const char *attribute)
{
    for (guint i = 0; i < section->children->len; i++) {
        const Setting *child = section->children->pdata[i];
        const char *name = child->name + (*child->name == '&');
        name = strchr(name, ':') ? strchr(name, ':') + 1 : name;
        if (child->children ? assigns(child, attribute) : g_ascii_strcasecmp(name, attribute) == 0)
            return TRUE;
    }
    return FALSE;
}

gboolean freeradius_policy_sets(const Setting *section, const char *attribute)
{
    const Setting *root = tree_root(section);
    for (guint i = 0; i < root->children->len; i++) {
        const Setting *server = root->children->pdata[i];
        if (server->children && g_str_equal(server->name, "server") && assigns(server, attribute))
            return TRUE;
    }
    return FALSE;
}

static gboolean rejects_by_method(const Setting *section, gboolean is_under_test)
{
    for (guint i = 0; i < section->children->len; i++) {
        const Setting *child = section->children->pdata[i];
        gboolean tests = child->children && child->value && strcasestr(child->value, "EAP-Type");
        if (child->children ? rejects_by_method(child, is_under_test || tests)
                            : is_under_test && g_str_equal(child->name, "reject"))
            return TRUE;
    }
    return FALSE;
}

gboolean freeradius_policy_limits_methods(const Setting *module)
{
    const Setting *root = tree_root(module);
    g_autoptr(GPtrArray) plain = g_ptr_array_new();
    g_autoptr(GHashTable) owners = g_hash_table_new(g_str_hash, g_str_equal);
    list_modules(root, plain, owners);
    gboolean is_limited = FALSE;
    for (guint i = 0; i < root->children->len; i++) {
        const Setting *server = root->children->pdata[i];
        if (!server->children || !g_str_equal(server->name, "server") ||
            (server->value && g_hash_table_contains(owners, server->value)))
            continue;
        g_autoptr(GHashTable) calls = g_hash_table_new(g_str_hash, g_str_equal);
        list_calls(server, calls);
        if (!g_hash_table_contains(calls, instance_of(module)))
            continue;
        if (!assigns(server, "EAP-Type") && !rejects_by_method(server, FALSE))
            return FALSE;
        is_limited = TRUE;
    }
    return is_limited;
}
