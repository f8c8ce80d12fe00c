#include "glue.h"

Library library_open(const char *tls_signatures)
{
    Library library = {OSSL_LIB_CTX_new()};
    OSSL_PARAM settings[] = {OSSL_PARAM_END, OSSL_PARAM_END};
    if (tls_signatures)
        settings[0] = OSSL_PARAM_construct_utf8_string("tls_signatures", (char *)tls_signatures, 0);
    g_assert_true(OSSL_PROVIDER_add_builtin(library.context, "pqtoll", OSSL_provider_init));
    library.standard = OSSL_PROVIDER_load(library.context, "default");
    library.ours = OSSL_PROVIDER_load_ex(library.context, "pqtoll", settings);
    g_assert_nonnull(library.ours);
    return library;
}

void library_close(Library *library)
{
    OSSL_PROVIDER_unload(library->ours);
    if (library->standard)
        OSSL_PROVIDER_unload(library->standard);
    OSSL_LIB_CTX_free(library->context);
}

GByteArray *key_bytes(const EVP_PKEY *key, const char *parameter)
{
    size_t size = 0;
    g_assert_true(EVP_PKEY_get_octet_string_param(key, parameter, NULL, 0, &size));
    uint8_t *data = g_malloc(size);
    g_assert_true(EVP_PKEY_get_octet_string_param(key, parameter, data, size, &size));
    return g_byte_array_new_take(data, size);
}

GByteArray *resized(const GByteArray *bytes, size_t size)
{
    uint8_t *data = g_malloc0(MAX(size, 1));
    return g_byte_array_new_take(memcpy(data, bytes->data, MIN(size, bytes->len)), size);
}

bool skipped_as_slow(bool slow)
{
    if (!slow || g_strcmp0(g_getenv("PQTOLL_SLOW_TESTS"), "1") == 0)
        return false;
    g_test_skip("slow: set PQTOLL_SLOW_TESTS=1");
    return true;
}

/* Large RSA keys and AIMer's signatures take long to make. In a quick run the smallest stand for the others. */
static bool is_slow(const char *name)
{
    return g_regex_match_simple("rsa3072_(?!falcon512)|RSA[34]|aimer(?!128f)", name, 0, 0);
}

static void test_row(const void *data)
{
    const Algorithm *algorithm = data;
    if (skipped_as_slow(is_slow(algorithm->name)))
        return;
    g_auto(Library) library = library_open(NULL);
    AUTO(EVP_PKEY) pair = EVP_PKEY_Q_keygen(library.context, NULL, algorithm->name);
    g_assert_nonnull(pair);
    g_autoptr(GByteArray) raw = key_bytes(pair, OSSL_PKEY_PARAM_PUB_KEY);
    AUTO(EVP_PKEY) copy = EVP_PKEY_new_raw_public_key_ex(library.context, algorithm->name, NULL, raw->data, raw->len);
    g_assert_cmpint(EVP_PKEY_eq(pair, copy), ==, 1);
    static const int bits_of_level[] = {[1] = 128, [2] = 128, [3] = 192, [5] = 256};
    g_assert_cmpint(EVP_PKEY_get_security_bits(copy), ==, bits_of_level[algorithm->level]);

    Row row = {library.context, algorithm, pair, copy};
    check_handshake(&row);
    if (algorithm->oid)
        check_key_files(&row);
    check_damaged_keys(&row);
    (algorithm_is_kem(algorithm) ? check_encapsulation : check_signatures)(&row);
}

int main(int argc, char **argv)
{
    watch_freed_memory();
    g_test_init(&argc, &argv, NULL);
    for (const Algorithm *row = algorithms; row < algorithms + algorithm_count; row++) {
        g_autofree char *path = g_strconcat("/row/", row->name, NULL);
        g_test_add_data_func(path, row, test_row);
    }
    add_key_tests();
    add_loading_tests();
    add_operation_tests();
    add_tls_tests();
    return g_test_run();
}
