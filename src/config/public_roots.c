/* The roots of public CAs, from this machine's ca-certificates package. */
#include "config/certificates.h"

#include <openssl/err.h>
#include <openssl/pem.h>

#define FOLDER "/share/ca-certificates/mozilla/"

static GHashTable *read_digests(void)
{
    GHashTable *digests = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) paths = config_list_folder("/usr" FOLDER);
    for (guint i = 0; paths && i < paths->len; i++) {
        BIO *in = BIO_new_file(paths->pdata[i], "r");
        guint8 *der = NULL;
        long size = 0;
        if (in && PEM_bytes_read_bio(&der, &size, NULL, PEM_STRING_X509, in, NULL, NULL))
            g_hash_table_add(digests, g_compute_checksum_for_data(G_CHECKSUM_SHA256, der, (gsize)size));
        OPENSSL_free(der);
        BIO_free(in);
    }
    ERR_clear_error();
    return digests;
}

gboolean public_roots_have(ConfigFacts *facts, const char *sha256)
{
    if (!facts->public_roots && facts->files->may_open)
        facts->public_roots = read_digests();
    return facts->public_roots && g_hash_table_contains(facts->public_roots, sha256);
}

gboolean public_roots_have_path(const char *path)
{
    return strstr(path, FOLDER) != NULL;
}
