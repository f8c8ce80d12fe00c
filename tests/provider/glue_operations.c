/* Signatures and KEMs, with good input and bad. */
#include "glue.h"

DEFINE_AUTO(EVP_MD_CTX, EVP_MD_CTX_free)

enum { FLIPS = 16, MAX_SECRET_BYTES = 160 };

/* Signs in pieces, while verifies() takes the message at once. */
static GByteArray *sign(const Row *row, const char *message)
{
    AUTO(EVP_MD_CTX) signer = EVP_MD_CTX_new();
    g_assert_cmpint(EVP_DigestSignInit_ex(signer, NULL, NULL, row->context, NULL, row->pair, NULL), ==, 1);
    for (; *message; message++)
        g_assert_cmpint(EVP_DigestSignUpdate(signer, message, 1), ==, 1);
    size_t size = EVP_PKEY_get_size(row->pair);
    uint8_t *signature = g_malloc(size);
    g_assert_cmpint(EVP_DigestSignFinal(signer, signature, &(size_t){size - 1}), !=, 1);
    g_assert_cmpint(EVP_DigestSignFinal(signer, signature, &size), ==, 1);
    return g_byte_array_new_take(signature, size);
}

static bool verifies(const Row *row, const char *message, const GByteArray *signature)
{
    AUTO(EVP_MD_CTX) verifier = EVP_MD_CTX_new();
    g_assert_cmpint(EVP_DigestVerifyInit_ex(verifier, NULL, NULL, row->context, NULL, row->public_key, NULL), ==, 1);
    return EVP_DigestVerify(verifier, signature->data, signature->len, (const uint8_t *)message, strlen(message)) == 1;
}

static size_t second_half_start(const Algorithm *algorithm, const GByteArray *signature)
{
    if (algorithm->layout == LAYOUT_COMPOSITE)
        return algorithm->quantum->sizes.output;
    return 4 + 256 * signature->data[2] + signature->data[3];
}

static GByteArray *spliced(const Algorithm *algorithm, const GByteArray *first, const GByteArray *second)
{
    size_t start = second_half_start(algorithm, second);
    return g_byte_array_append(resized(first, second_half_start(algorithm, first)), second->data + start,
                               second->len - start);
}

static void check_halves(const Row *row, const GByteArray *good, const GByteArray *other)
{
    g_autoptr(GByteArray) again = sign(row, "message");
    g_autoptr(GByteArray) both_good = spliced(row->algorithm, good, again);
    g_autoptr(GByteArray) first_good = spliced(row->algorithm, good, other);
    g_autoptr(GByteArray) second_good = spliced(row->algorithm, other, good);
    g_autoptr(GByteArray) first_alone = resized(good, second_half_start(row->algorithm, good));
    g_assert_true(verifies(row, "message", both_good));
    g_assert_false(verifies(row, "message", first_good));
    g_assert_false(verifies(row, "message", second_good));
    g_assert_false(verifies(row, "message", first_alone));
}

/* One byte more, unless that makes a Falcon signature the padded one, which a plain verifier must take too. */
static size_t overlong_size(const Algorithm *algorithm, const GByteArray *signature)
{
    size_t longer = signature->len + 1, start = algorithm->classical ? second_half_start(algorithm, signature) : 0;
    return longer + (strstr(algorithm->name, "falcon") && (longer - start == 666 || longer - start == 1280));
}

void check_signatures(const Row *row)
{
    g_autoptr(GByteArray) good = sign(row, "message");
    g_autoptr(GByteArray) of_nothing = sign(row, "");
    g_assert_true(verifies(row, "message", good));
    g_assert_true(verifies(row, "", of_nothing));
    g_assert_false(verifies(row, "massage", good));
    if (row->algorithm->classical)
        check_halves(row, good, of_nothing);

    const size_t sizes[] = {0, 3, 4, good->len / 2, good->len - 1, overlong_size(row->algorithm, good), 1 << 20};
    for (size_t i = 0; i < COUNT(sizes); i++) {
        g_autoptr(GByteArray) wrong = resized(good, sizes[i]);
        g_assert_false(verifies(row, "message", wrong));
    }
    /* The first bytes, which may be a length, and then evenly to the last. */
    for (size_t i = 0; i <= FLIPS; i++) {
        g_autoptr(GByteArray) damaged = resized(good, good->len);
        damaged->data[i < 6 ? i : (good->len - 1) * (i - 5) / (FLIPS - 5)] ^= 1 << i % 8;
        g_assert_false(verifies(row, "message", damaged));
    }

    AUTO(EVP_MD_CTX) signer = EVP_MD_CTX_new();
    g_assert_cmpint(EVP_DigestSignInit_ex(signer, NULL, NULL, row->context, NULL, row->public_key, NULL), !=, 1);
}

/* Gives the size of the secret, or 0 for an error. */
static size_t decapsulate(const Row *row, EVP_PKEY *key, const GByteArray *ciphertext, uint8_t *secret)
{
    AUTO(EVP_PKEY_CTX) context = EVP_PKEY_CTX_new_from_pkey(row->context, key, NULL);
    size_t size = MAX_SECRET_BYTES;
    bool done = EVP_PKEY_decapsulate_init(context, NULL) == 1 &&
                EVP_PKEY_decapsulate(context, secret, &size, ciphertext->data, ciphertext->len) == 1;
    return done ? size : 0;
}

/* Puts a key share into an empty key, as libssl does. */
static bool takes_share(const Row *row, const GByteArray *share)
{
    AUTO(EVP_PKEY_CTX) context = EVP_PKEY_CTX_new_from_name(row->context, row->algorithm->name, NULL);
    AUTO(EVP_PKEY) key = NULL;
    g_assert_true(EVP_PKEY_paramgen_init(context) == 1 && EVP_PKEY_paramgen(context, &key) == 1);
    return EVP_PKEY_set1_encoded_public_key(key, share->data, share->len) == 1;
}

void check_encapsulation(const Row *row)
{
    AUTO(EVP_PKEY_CTX) context = EVP_PKEY_CTX_new_from_pkey(row->context, row->public_key, NULL);
    size_t size = 0;
    size_t secret_size = 0;
    g_assert_cmpint(EVP_PKEY_encapsulate_init(context, NULL), ==, 1);
    g_assert_cmpint(EVP_PKEY_encapsulate(context, NULL, &size, NULL, &secret_size), ==, 1);
    g_autoptr(GByteArray) good = g_byte_array_new_take(g_malloc(size), size);
    g_autofree uint8_t *sent = g_malloc(secret_size);
    g_assert_cmpint(EVP_PKEY_encapsulate(context, good->data, &(size_t){size - 1}, sent, &secret_size), !=, 1);
    g_assert_cmpint(EVP_PKEY_encapsulate(context, good->data, &size, sent, &secret_size), ==, 1);

    uint8_t received[MAX_SECRET_BYTES];
    size_t received_size = decapsulate(row, row->pair, good, received);
    g_assert_cmpmem(sent, secret_size, received, received_size);
    g_assert_cmpuint(decapsulate(row, row->public_key, good, received), ==, 0);

    /* Not the top bit of a byte, which RFC 7748 has X25519 ignore in the last. */
    for (size_t i = 0; i <= FLIPS; i++) {
        g_autoptr(GByteArray) damaged = resized(good, size);
        damaged->data[(size - 1) * i / FLIPS] ^= 1 << i % 7;
        received_size = decapsulate(row, row->pair, damaged, received);
        g_assert_false(bytes_equal((Bytes){sent, secret_size}, (Bytes){received, received_size}));
    }

    g_autoptr(GByteArray) share = key_bytes(row->pair, OSSL_PKEY_PARAM_ENCODED_PUBLIC_KEY);
    for (int change = -1; change <= 1; change++) {
        g_autoptr(GByteArray) given_share = resized(share, share->len + change);
        g_autoptr(GByteArray) given_ciphertext = resized(good, size + change);
        g_assert_cmpint(takes_share(row, given_share), ==, !change);
        g_assert_cmpuint(decapsulate(row, row->pair, given_ciphertext, received), ==, change ? 0 : secret_size);
    }

    /* Zeros are no point of a NIST curve, and one of small order on the others. */
    if (row->algorithm->classical) {
        size_t point_size = row->algorithm->classical->sizes.output;
        memset(good->data + (row->algorithm->layout == LAYOUT_QUANTUM_FIRST ? size - point_size : 0), 0, point_size);
        g_assert_cmpuint(decapsulate(row, row->pair, good, received), ==, 0);
    }
}

static bool set_context(EVP_MD_CTX *operation, size_t size)
{
    static uint8_t context[256];
    OSSL_PARAM parameters[] = {OSSL_PARAM_octet_string(OSSL_SIGNATURE_PARAM_CONTEXT_STRING, context, size),
                               OSSL_PARAM_END};
    return EVP_PKEY_CTX_set_params(EVP_MD_CTX_get_pkey_ctx(operation), parameters) == 1;
}

/* Starting again keeps the context string, and so does a copy. OpenSSL's ML-DSA shows that this is usual. */
static void test_starting_again(const void *name)
{
    static const uint8_t message[] = "message";
    g_auto(Library) library = library_open(NULL);
    AUTO(EVP_PKEY) pair = EVP_PKEY_Q_keygen(library.context, NULL, name);
    AUTO(EVP_MD_CTX) signer = EVP_MD_CTX_new();
    g_assert_cmpint(EVP_DigestSignInit_ex(signer, NULL, NULL, library.context, NULL, pair, NULL), ==, 1);
    g_assert_false(set_context(signer, 256));
    g_assert_true(set_context(signer, 255));
    g_assert_cmpint(EVP_DigestSignInit_ex(signer, NULL, NULL, library.context, NULL, NULL, NULL), ==, 1);
    AUTO(EVP_MD_CTX) copy = EVP_MD_CTX_dup(signer);
    size_t size = EVP_PKEY_get_size(pair);
    g_autofree uint8_t *signature = g_malloc(size);
    g_assert_cmpint(EVP_DigestSign(copy, signature, &size, message, sizeof message), ==, 1);
    for (size_t context_size = 0; context_size <= 255; context_size += 255) {
        AUTO(EVP_MD_CTX) verifier = EVP_MD_CTX_new();
        g_assert_cmpint(EVP_DigestVerifyInit_ex(verifier, NULL, NULL, library.context, NULL, pair, NULL), ==, 1);
        g_assert_true(set_context(verifier, context_size));
        g_assert_cmpint(EVP_DigestVerify(verifier, signature, size, message, sizeof message), ==, context_size > 0);
    }
}

static void test_long_message_after_an_abandoned_one(void)
{
    enum { PIECE_BYTES = 1 << 16, PIECES = 48 };
    g_auto(Library) library = library_open(NULL);
    AUTO(EVP_PKEY) pair = EVP_PKEY_Q_keygen(library.context, NULL, "p256_falcon512");
    g_autofree char *message = g_strnfill(PIECES * PIECE_BYTES, 'm');
    AUTO(EVP_MD_CTX) signer = EVP_MD_CTX_new();
    g_assert_cmpint(EVP_DigestSignInit_ex(signer, NULL, NULL, library.context, NULL, pair, NULL), ==, 1);
    g_assert_cmpint(EVP_DigestSignUpdate(signer, "abandoned", 9), ==, 1);
    g_assert_cmpint(EVP_DigestSignInit_ex(signer, NULL, NULL, library.context, NULL, NULL, NULL), ==, 1);
    for (int piece = 0; piece < PIECES; piece++)
        g_assert_cmpint(EVP_DigestSignUpdate(signer, message, PIECE_BYTES), ==, 1);
    uint8_t signature[1024];
    size_t size = sizeof signature;
    g_assert_cmpint(EVP_DigestSignFinal(signer, signature, &size), ==, 1);
    g_assert_true(verifies(&(Row){library.context, .public_key = pair}, message, &(GByteArray){signature, size}));

    /* Only a composite takes a context string, and no other may ignore one. */
    g_assert_true(set_context(signer, 1));
    g_assert_cmpint(EVP_DigestSignFinal(signer, signature, &(size_t){sizeof signature}), !=, 1);
}

void add_operation_tests(void)
{
    g_test_add_data_func("/signing/again/composite", "MLDSA44-Ed25519", test_starting_again);
    g_test_add_data_func("/signing/again/ML-DSA", "ML-DSA-44", test_starting_again);
    g_test_add_func("/signing/long-message", test_long_message_after_an_abandoned_one);
}
