/* Gives the provider's decoders a DER key file. A key that they accept must read back from its own encoding. */
#include <openssl/decoder.h>
#include <openssl/provider.h>
#include <openssl/x509.h>
#include <stdlib.h>

#include "fuzz.h"
#include "native_key.h"
#include "provider.h"

static OSSL_PROVIDER *loaded;

static void unload(void)
{
    OSSL_PROVIDER_unload(loaded);
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    (void)argc, (void)argv;
    OSSL_PROVIDER_add_builtin(NULL, "pqtoll", OSSL_provider_init);
    loaded = OSSL_PROVIDER_try_load(NULL, "pqtoll", 1);
    if (!loaded || atexit(unload) != 0)
        abort();
    return 0;
}

static EVP_PKEY *decode(const uint8_t *data, size_t size)
{
    EVP_PKEY *key = NULL;
    OSSL_DECODER_CTX *decoder = OSSL_DECODER_CTX_new_for_pkey(&key, "DER", NULL, NULL, 0, NULL, "provider=pqtoll");
    OSSL_DECODER_from_data(decoder, &data, &size);
    OSSL_DECODER_CTX_free(decoder);
    return key;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO(EVP_PKEY) key = decode(data, size);
    if (key) {
        uint8_t *der = NULL;
        int der_size = i2d_PUBKEY(key, &der);
        AUTO(EVP_PKEY) again = der_size > 0 ? decode(der, der_size) : NULL;
        OPENSSL_free(der);
        if (!again || EVP_PKEY_eq(key, again) != 1)
            abort();
    }
    ERR_clear_error();
    return 0;
}
