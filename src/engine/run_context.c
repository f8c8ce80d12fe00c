#include "engine/run_context.h"

Lab *lab_new(const char *const *provider_files, const char *daemons_folder, GError **error)
{
    g_autoptr(Lab) lab = g_new(Lab, 1);
    *lab = (Lab){
        .links = links_load(),
        .limits = limits_load(),
        .endings = table_load("data/endings.csv"),
        .tls12_endings = table_load("data/endings-tls12.csv"),
        .pkis = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)pki_free),
        .devices = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)device_free),
        .own_times = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free),
        .secrets = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free),
        .usable_groups = g_hash_table_new(NULL, NULL),
        .fit = FIT_NONE,
        .findings = findings_new(),
        .provenance = json_object(),
    };
    lab->catalog = catalog_new(provider_files, error);
    lab->daemons = lab->catalog ? daemons_new(daemons_folder, error) : NULL;
    return lab->daemons ? g_steal_pointer(&lab) : NULL;
}

void lab_free(Lab *lab)
{
    g_hash_table_unref(lab->pkis);
    g_hash_table_unref(lab->secrets);
    g_hash_table_unref(lab->usable_groups);
    g_hash_table_unref(lab->devices);
    g_hash_table_unref(lab->own_times);
    g_clear_pointer(&lab->catalog, catalog_free);
    g_clear_pointer(&lab->daemons, daemons_free);
    g_clear_pointer(&lab->dump, dump_free);
    links_free(lab->links);
    table_free(lab->limits);
    table_free(lab->endings);
    table_free(lab->tls12_endings);
    g_free(lab->keep_folder);
    g_array_unref(lab->findings);
    json_decref(lab->provenance);
    g_free(lab);
}

PkiShape lab_shape(const Lab *lab, const Cell *cell)
{
    return (PkiShape){catalog_find(lab->catalog, ALGORITHM_SIGNATURE, cell->sig),
                      catalog_find(lab->catalog, ALGORITHM_SIGNATURE, cell->ca_sig), (guint)cell->intermediates,
                      cell->send_root != 0, PKI_SERVER_NAME};
}

const Pki *lab_pki(Lab *lab, const Cell *cell, GError **error)
{
    if (cell->pki)
        return g_hash_table_lookup(lab->pkis, cell->pki);
    const char *key = intern_printf("%s\n%s\n%g\n%g", cell->sig, cell->ca_sig, cell->intermediates, cell->send_root);
    Pki *pki = g_hash_table_lookup(lab->pkis, key);
    if (pki)
        return pki;
    PkiShape shape = lab_shape(lab, cell);
    pki = pki_generate(lab->catalog, &shape, error);
    if (pki)
        g_hash_table_insert(lab->pkis, (gpointer)key, pki);
    return pki;
}

GPtrArray *lab_algorithms(const Lab *lab, const Cell *cell, const Pki *pki)
{
    GPtrArray *algorithms = g_ptr_array_copy(pki->algorithms, NULL, NULL);
    g_ptr_array_insert(algorithms, 0, (gpointer)catalog_find(lab->catalog, ALGORITHM_KEM, cell->kem));
    return algorithms;
}

static json_t *describe_algorithm(const Algorithm *algorithm)
{
    if (!algorithm)
        return json_null();
    return json_pack("{ss so so}", "family", algorithm->family, "nist_level",
                     algorithm->level ? json_integer(algorithm->level) : json_null(), "implementation",
                     json_text(catalog_implementation(algorithm->provider)));
}

json_t *lab_describe(const Lab *lab, const Cell *cell, const Pki *pki)
{
    return json_pack("{s{so so so} so}", "algorithms", "sig",
                     describe_algorithm(catalog_find(lab->catalog, ALGORITHM_SIGNATURE, cell->sig)), "kem",
                     describe_algorithm(catalog_find(lab->catalog, ALGORITHM_KEM, cell->kem)), "ca_sig",
                     describe_algorithm(catalog_find(lab->catalog, ALGORITHM_SIGNATURE, cell->ca_sig)), "certificates",
                     pki_to_json(pki));
}

const Daemon *lab_daemon(Lab *lab, DaemonId id, GError **error)
{
    const Daemon *daemon = daemons_get(lab->daemons, id, error);
    if (!daemon)
        return NULL;
    if (!json_object_get(lab->provenance, "daemons"))
        json_object_set_new(lab->provenance, "daemons", json_object());
    json_object_set_new(json_object_get(lab->provenance, "daemons"), daemon_names[id],
                        json_pack("{ss so}", "version", daemon->version, "path", json_text(daemon->path)));
    return daemon;
}
