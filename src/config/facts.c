#include "config/facts.h"

#include "config/releases.h"

ConfigFacts *facts_new(const Catalog *catalog, gboolean may_open, GError **error)
{
    Library *library = library_new(catalog, catalog->algorithms, error);
    if (!library)
        return NULL;
    ConfigFacts facts = {
        .files = config_files_new(may_open),
        .catalog = catalog,
        .library = library,
        .releases = releases_new(),
        .chains = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref),
        .fingerprints = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .checked_keys = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
    return g_memdup2(&facts, sizeof facts);
}

void facts_free(ConfigFacts *facts)
{
    g_hash_table_unref(facts->chains);
    g_hash_table_unref(facts->fingerprints);
    g_hash_table_unref(facts->checked_keys);
    g_clear_pointer(&facts->public_roots, g_hash_table_unref);
    config_files_free(facts->files);
    releases_free(facts->releases);
    library_free(facts->library);
    g_free(facts);
}

Fact *facts_add(ConfigFacts *facts, FactKind kind, Location where, const char *text)
{
    return config_note(facts->files, kind, where, text);
}

Fact *facts_add_details(ConfigFacts *facts, FactKind kind, Location where, gconstpointer details, gsize size)
{
    Fact *fact = facts_add(facts, kind, where, NULL);
    fact->details = g_memdup2(details, size);
    return fact;
}

void facts_add_radius(ConfigFacts *facts, Location where, const char *secret)
{
    where.part = "radius";
    facts_add(facts, FACT_RADIUS, where, NULL)->details = g_strdup(secret);
}
