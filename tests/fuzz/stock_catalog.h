#pragma once

#include "crypto/catalog.h"

/* Without the algorithms of pqtoll's provider, which is not beside a fuzzer. */
static inline const Catalog *stock_catalog(void)
{
    static Catalog *catalog;
    if (catalog)
        return catalog;
    catalog = catalog_new(NULL, NULL);
    for (guint i = catalog->algorithms->len; i-- > 0;)
        if (((const Algorithm *)catalog->algorithms->pdata[i])->tls_provider->own)
            g_ptr_array_remove_index(catalog->algorithms, i);
    return catalog;
}
