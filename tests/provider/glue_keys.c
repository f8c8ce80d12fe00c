/* Keys: their files, what is refused, and what is wiped. */
#include <malloc.h>
#include <openssl/decoder.h>
#include <openssl/encoder.h>
#include <openssl/x509.h>

#include "glue.h"

static const char passphrase[] = "passphrase";

typedef struct {
    int selection;
    const char *structure;
    const char *format;
    const char *cipher;
} Form;

static const Form public_der = {EVP_PKEY_PUBLIC_KEY, "SubjectPublicKeyInfo", "DER"};
static const Form secret_der = {EVP_PKEY_KEYPAIR, "PrivateKeyInfo", "DER"};

static GByteArray *encode(const EVP_PKEY *key, Form form)
{
    OSSL_ENCODER_CTX *encoder = OSSL_ENCODER_CTX_new_for_pkey(key, form.selection, form.format, form.structure, NULL);
    if (form.cipher) {
        g_assert_true(OSSL_ENCODER_CTX_set_cipher(encoder, form.cipher, NULL));
        g_assert_true(OSSL_ENCODER_CTX_set_passphrase(encoder, (const uint8_t *)passphrase, strlen(passphrase)));
    }
    uint8_t *data = NULL;
    size_t size = 0;
    g_assert_true(OSSL_ENCODER_to_data(encoder, &data, &size));
    OSSL_ENCODER_CTX_free(encoder);
    GByteArray *bytes = g_byte_array_append(g_byte_array_new(), data, size);
    OPENSSL_clear_free(data, size);
    return bytes;
}

static EVP_PKEY *decode(OSSL_LIB_CTX *context, const GByteArray *bytes, Form form)
{
    EVP_PKEY *key = NULL;
    OSSL_DECODER_CTX *decoder =
        OSSL_DECODER_CTX_new_for_pkey(&key, form.format, NULL, NULL, form.selection, context, NULL);
    OSSL_DECODER_CTX_set_passphrase(decoder, (const uint8_t *)passphrase, strlen(passphrase));
    const uint8_t *data = bytes->data;
    size_t size = bytes->len;
    OSSL_DECODER_from_data(decoder, &data, &size);
    OSSL_DECODER_CTX_free(decoder);
    return key;
}

static void assert_same_key(const EVP_PKEY *first, const EVP_PKEY *second, int selection)
{
    const char *parameter = selection == EVP_PKEY_KEYPAIR ? OSSL_PKEY_PARAM_PRIV_KEY : OSSL_PKEY_PARAM_PUB_KEY;
    g_assert_cmpint(EVP_PKEY_eq(first, second), ==, 1);
    g_autoptr(GByteArray) first_bytes = key_bytes(first, parameter);
    g_autoptr(GByteArray) second_bytes = key_bytes(second, parameter);
    g_assert_cmpmem(first_bytes->data, first_bytes->len, second_bytes->data, second_bytes->len);
}

/* Reads a SubjectPublicKeyInfo that is put together here. */
static EVP_PKEY *read_certified(const Row *row, const GByteArray *key, int parameter_type)
{
    X509_PUBKEY *info = X509_PUBKEY_new();
    g_assert_true(X509_PUBKEY_set0_param(info, OBJ_txt2obj(row->algorithm->oid, 1), parameter_type, NULL,
                                         OPENSSL_memdup(key->data, key->len), (int)key->len));
    uint8_t *der = NULL;
    int size = i2d_X509_PUBKEY(info, &der);
    EVP_PKEY *read = decode(row->context, &(GByteArray){der, size}, public_der);
    OPENSSL_free(der);
    X509_PUBKEY_free(info);
    return read;
}

static void check_certified_forms(const Row *row)
{
    g_autoptr(GByteArray) raw = key_bytes(row->pair, OSSL_PKEY_PARAM_PUB_KEY);
    AUTO(EVP_PKEY) bare = read_certified(row, raw, V_ASN1_UNDEF);
    assert_same_key(bare, row->pair, EVP_PKEY_PUBLIC_KEY);
    g_assert_null(read_certified(row, raw, V_ASN1_NULL));

    uint8_t header[8];
    uint8_t *end = header;
    ASN1_put_object(&end, 0, (int)raw->len, V_ASN1_OCTET_STRING, V_ASN1_UNIVERSAL);
    g_byte_array_prepend(raw, header, end - header);
    AUTO(EVP_PKEY) wrapped = read_certified(row, raw, V_ASN1_UNDEF);
    if (g_regex_match_simple("^(haetae|aimer|ntruplus|smaugt|timer)", row->algorithm->name, 0, 0)) {
        assert_same_key(wrapped, row->pair, EVP_PKEY_PUBLIC_KEY);
        g_autoptr(GByteArray) file = encode(row->pair, public_der);
        g_assert_cmpmem(file->data + file->len - raw->len, raw->len, raw->data, raw->len);
    } else {
        g_assert_null(wrapped);
    }
    g_autoptr(GByteArray) longer = resized(raw, raw->len + 1);
    g_assert_null(read_certified(row, longer, V_ASN1_UNDEF));
}

/* A damaged file is refused, or holds another key. Damage comes thickest at the start, where the headers are. */
static void check_damaged_file(const Row *row, Form form, GRand *random)
{
    g_autoptr(GByteArray) file = encode(row->pair, form);
    for (int trial = 0; trial < 12; trial++) {
        g_autoptr(GByteArray) cut = resized(file, g_rand_int_range(random, 1, (int)file->len));
        g_assert_null(decode(row->context, cut, form));

        g_autoptr(GByteArray) damaged = resized(file, file->len);
        int place = g_rand_int_range(random, 8, trial % 2 ? 48 : (int)file->len);
        damaged->data[place] ^= 1 << g_rand_int_range(random, 0, 8);
        AUTO(EVP_PKEY) key = decode(row->context, damaged, form);
        if (!key)
            continue;
        g_autoptr(GByteArray) rewritten = encode(key, form);
        g_assert_false(bytes_equal((Bytes){rewritten->data, rewritten->len}, (Bytes){file->data, file->len}));
    }
}

void check_key_files(const Row *row)
{
    const Form forms[] = {
        public_der,
        secret_der,
        {EVP_PKEY_PUBLIC_KEY, "SubjectPublicKeyInfo", "PEM"},
        {EVP_PKEY_KEYPAIR, "PrivateKeyInfo", "PEM"},
        {EVP_PKEY_KEYPAIR, "EncryptedPrivateKeyInfo", "DER", "AES-128-CBC"},
        {EVP_PKEY_KEYPAIR, "EncryptedPrivateKeyInfo", "PEM", "AES-128-CBC"},
    };
    for (const Form *form = forms; form < forms + COUNT(forms); form++) {
        g_autoptr(GByteArray) file = encode(row->pair, *form);
        AUTO(EVP_PKEY) key = decode(row->context, file, *form);
        assert_same_key(key, row->pair, form->selection);
    }
    check_certified_forms(row);
    g_autoptr(GRand) random = g_rand_new_with_seed(row->algorithm->code_point);
    check_damaged_file(row, public_der, random);
    check_damaged_file(row, secret_der, random);
}

static void check_sizes(const Row *row, const char *parameter, __typeof__(EVP_PKEY_new_raw_public_key_ex) *read)
{
    g_autoptr(GByteArray) raw = key_bytes(row->pair, parameter);
    AUTO(EVP_PKEY) whole = read(row->context, row->algorithm->name, NULL, raw->data, raw->len);
    g_assert_cmpint(EVP_PKEY_eq(whole, row->pair), ==, 1);
    const size_t sizes[] = {0, 3, 4, raw->len / 2, raw->len - 1, raw->len + 1, 1 << 20};
    for (size_t i = 0; i < COUNT(sizes); i++) {
        g_autoptr(GByteArray) wrong = resized(raw, sizes[i]);
        ERR_clear_error();
        g_assert_null(read(row->context, row->algorithm->name, NULL, wrong->data, wrong->len));
        g_assert_cmpint(ERR_GET_LIB(ERR_peek_error()), !=, 0);
    }
}

/* Evenly from the first byte to the last, a changed private key is refused, or works. */
static void check_changed_secrets(const Row *row)
{
    enum { PLACES = 4 };
    g_autoptr(GByteArray) raw = key_bytes(row->pair, OSSL_PKEY_PARAM_PRIV_KEY);
    for (size_t i = 0; i <= PLACES; i++) {
        g_autoptr(GByteArray) changed = resized(raw, raw->len);
        changed->data[(raw->len - 1) * i / PLACES] ^= 2;
        AUTO(EVP_PKEY)
        key = EVP_PKEY_new_raw_private_key_ex(row->context, row->algorithm->name, NULL, changed->data, changed->len);
        if (!key)
            continue;
        AUTO(EVP_PKEY_CTX) checker = EVP_PKEY_CTX_new_from_pkey(row->context, key, NULL);
        g_assert_cmpint(EVP_PKEY_check(checker), ==, 1);
    }
}

void check_damaged_keys(const Row *row)
{
    check_sizes(row, OSSL_PKEY_PARAM_PUB_KEY, EVP_PKEY_new_raw_public_key_ex);
    check_sizes(row, OSSL_PKEY_PARAM_PRIV_KEY, EVP_PKEY_new_raw_private_key_ex);
    check_changed_secrets(row);
    AUTO(EVP_PKEY) copy = EVP_PKEY_dup(row->pair);
    assert_same_key(copy, row->pair, EVP_PKEY_KEYPAIR);
    AUTO(EVP_PKEY_CTX) checker = EVP_PKEY_CTX_new_from_pkey(row->context, copy, NULL);
    g_assert_cmpint(EVP_PKEY_check(checker), ==, 1);
}

static void test_non_canonical_public_keys(void)
{
    static const struct {
        const char *name;
        int place; /* from the end, if negative */
        uint8_t value;
    } cases[] = {
        {"falcon512", 0, 0x0A},            /* the header of the other size */
        {"p256_falcon512", 3, 64},         /* the classical length */
        {"p256_falcon512", 4, 6},          /* X9.62's hybrid form of the point, */
        {"p256_falcon512", 4, 7},          /* with either parity */
        {"p256_mlkem512", 4, 2},           /* a compressed point */
        {"MLDSA44-RSA2048-PSS", -1, 3},    /* the exponent */
        {"MLDSA44-RSA2048-PSS", -6, 2},    /* an even modulus */
        {"MLDSA44-RSA2048-PSS", -262, 1},  /* the zero before the modulus */
        {"MLDSA44-RSA2048-PSS", -270, 49}, /* a SET for the SEQUENCE */
    };
    g_auto(Library) library = library_open(NULL);
    AUTO(EVP_PKEY) pair = NULL;
    for (size_t i = 0; i < COUNT(cases); i++) {
        if (!EVP_PKEY_is_a(pair, cases[i].name)) {
            EVP_PKEY_free(pair);
            pair = EVP_PKEY_Q_keygen(library.context, NULL, cases[i].name);
        }
        g_autoptr(GByteArray) raw = key_bytes(pair, OSSL_PKEY_PARAM_PUB_KEY);
        raw->data[(raw->len + cases[i].place) % raw->len] = cases[i].value;
        ERR_clear_error();
        g_assert_null(EVP_PKEY_new_raw_public_key_ex(library.context, cases[i].name, NULL, raw->data, raw->len));
        const char *message = "";
        while (!strstr(message, cases[i].name))
            g_assert_cmpuint(ERR_get_error_all(NULL, NULL, NULL, &message, NULL), !=, 0);
        g_assert_nonnull(strstr(message, "public key is not well formed"));
    }
}

/* Each point is little-endian: a first byte, a filler, and a last byte that holds the sign of x. */
static void test_edwards_points(void)
{
    static const struct {
        const char *name;
        size_t size;
        uint8_t first, filler, last;
        bool canonical;
    } cases[] = {
        {"MLDSA44-Ed25519", 32, 0xEC, 0xFF, 0x7F, true},  /* y = p - 1 */
        {"MLDSA44-Ed25519", 32, 0xEC, 0xFF, 0xFF, false}, /* the same, and x = -0 */
        {"MLDSA44-Ed25519", 32, 0xEE, 0xFF, 0x7F, false}, /* y = p + 1 */
        {"MLDSA44-Ed25519", 32, 0x01, 0x00, 0x80, false}, /* y = 1, x = -0 */
        {"MLDSA44-Ed25519", 32, 0x03, 0x00, 0x80, true},  {"MLDSA87-Ed448", 57, 0x00, 0x00, 0x80, true},
        {"MLDSA87-Ed448", 57, 0x00, 0x00, 0x01, false},   {"MLDSA87-Ed448", 57, 0x00, 0xFF, 0x00, false},
    };
    g_auto(Library) library = library_open(NULL);
    for (size_t i = 0; i < COUNT(cases); i++) {
        AUTO(EVP_PKEY) pair = EVP_PKEY_Q_keygen(library.context, NULL, cases[i].name);
        g_autoptr(GByteArray) raw = key_bytes(pair, OSSL_PKEY_PARAM_PUB_KEY);
        uint8_t *point = memset(raw->data + raw->len - cases[i].size, cases[i].filler, cases[i].size);
        point[0] = cases[i].first;
        point[cases[i].size - 1] = cases[i].last;
        AUTO(EVP_PKEY) key = EVP_PKEY_new_raw_public_key_ex(library.context, cases[i].name, NULL, raw->data, raw->len);
        g_assert_cmpint(key != NULL, ==, cases[i].canonical);
    }
}

/* The numbers of an RSA key determine each other, and the shortest but e has 128 bytes. */
static void test_inconsistent_rsa_key(void)
{
    static const char name[] = "MLDSA44-RSA2048-PSS";
    g_auto(Library) library = library_open(NULL);
    AUTO(EVP_PKEY) pair = EVP_PKEY_Q_keygen(library.context, NULL, name);
    g_autoptr(GByteArray) raw = key_bytes(pair, OSSL_PKEY_PARAM_PRIV_KEY);
    for (size_t place = 64; place < raw->len; place += 64) {
        raw->data[place] ^= 2;
        g_assert_null(EVP_PKEY_new_raw_private_key_ex(library.context, name, NULL, raw->data, raw->len));
        raw->data[place] ^= 2;
    }
}

/* While a secret is set, counts the blocks that OpenSSL's allocator frees with the secret in them. */
static struct {
    Bytes secret;
    int exposures;
} watch;

static void *allocate(size_t size, const char *file, int line)
{
    (void)file, (void)line;
    return size ? calloc(1, size) : NULL;
}

static void release(void *block, const char *file, int line)
{
    (void)file, (void)line;
    if (block && watch.secret.size && memmem(block, malloc_usable_size(block), watch.secret.data, watch.secret.size))
        watch.exposures++;
    free(block);
}

static void *reallocate(void *block, size_t size, const char *file, int line)
{
    void *moved = allocate(size, file, line);
    if (block && moved)
        memcpy(moved, block, MIN(size, malloc_usable_size(block)));
    release(block, file, line);
    return moved;
}

void watch_freed_memory(void)
{
    g_assert_true(CRYPTO_set_mem_functions(allocate, reallocate, release));
}

static void test_secrets_are_wiped(void)
{
    g_auto(Library) library = library_open(NULL);
    /* Ours alone: OpenSSL's decoder of encrypted keys reads every file first, and does not wipe its copy. */
    g_assert_true(OSSL_PROVIDER_unload(g_steal_pointer(&library.standard)));
    const char *const names[] = {"falcon512", "p256_falcon512", "MLDSA44-Ed25519", "p256_mlkem512"};
    for (size_t i = 0; i < COUNT(names); i++) {
        EVP_PKEY *pair = EVP_PKEY_Q_keygen(library.context, NULL, names[i]);
        g_autoptr(GByteArray) secret = key_bytes(pair, OSSL_PKEY_PARAM_PRIV_KEY);
        /* The end of the key. An ECDSA half, at the start, goes through OpenSSL's DER code, which leaves copies. */
        watch.secret = (Bytes){secret->data + secret->len - 24, 24};
        watch.exposures = 0;
        g_autoptr(GByteArray) file = encode(pair, secret_der);
        g_assert_cmpint(watch.exposures, ==, 0);
        EVP_PKEY_free(EVP_PKEY_dup(pair));
        EVP_PKEY_free(pair);
        g_assert_cmpint(watch.exposures, ==, 0);
        EVP_PKEY_free(decode(library.context, file, secret_der));
        g_assert_cmpint(watch.exposures, ==, 0);
        OPENSSL_free(OPENSSL_memdup(secret->data, secret->len));
        g_assert_cmpint(watch.exposures, ==, 1);
        watch.secret = (Bytes){0};
    }
}

void add_key_tests(void)
{
    g_test_add_func("/keys/non-canonical", test_non_canonical_public_keys);
    g_test_add_func("/keys/edwards-points", test_edwards_points);
    g_test_add_func("/keys/inconsistent-rsa", test_inconsistent_rsa_key);
    g_test_add_func("/keys/wiped", test_secrets_are_wiped);
}
