/* Reads a file of certificates. What is accepted must be described, and read back from our own PEM. */
#include "crypto/chain.h"
#include "crypto/pkcs12.h"

#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GPtrArray) algorithms = g_ptr_array_new();
    Library library = {.password = ""};
    g_autofree char *ended = g_malloc0(size + 1);
    g_autoptr(GBytes) bytes = g_bytes_new_static(memcpy(ended, data, size), size);
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) chain = chain_parse(&library, bytes, "chain", &error);
    g_assert_true(!chain != !error);
    for (guint i = 0; chain && i < chain->len; i++)
        g_assert_cmpuint(chain_describe(&(Catalog){.algorithms = algorithms}, chain->pdata[i], i == 0).bytes, >, 0);
    if (chain) {
        g_free(chain_server_name(chain->pdata[0]));
        g_autofree char *text = chain_to_pem(chain);
        g_autoptr(GPtrArray) again = chain_from_pem(&library, text, NULL);
        g_assert_true(again && again->len == chain->len);
    }
    g_autofree char *keys = NULL;
    pkcs12_unpack(&library, bytes, PKCS12_KEYS, "chain", &keys, NULL);
    ERR_clear_error();
    return 0;
}
