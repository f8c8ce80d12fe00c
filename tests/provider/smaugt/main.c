#include "schemes/answers.h"
#include "schemes/properties.h"
#include "schemes/rsp.h"
#include "smaugt/ring.h"
#include "smaugt/smaugt.h"

#include <openssl/evp.h>

enum { SHARED_BYTES = 32 };

static void test_answers(const Scheme *scheme)
{
    answers_check(scheme, random_nist, NULL);
}

static void test_rejection_vectors(const Scheme *scheme)
{
    const char *title = scheme_case_of(scheme)->title;
    g_autofree char *name = g_strdelimit(g_strdup_printf("smaugt/%s.reject.rsp", title), "_", '-');
    g_autoptr(GPtrArray) records = rsp_read(name);
    for (size_t i = 0; records && i < records->len; i++) {
        g_autoptr(GByteArray) bytes = rsp_bytes(records->pdata[i], "sk");
        g_autoptr(GByteArray) ciphertext = rsp_bytes(records->pdata[i], "ct");
        g_autoptr(GByteArray) expected = rsp_bytes(records->pdata[i], "ss");
        uint8_t shared[SHARED_BYTES];
        void *key = scheme->open_secret(scheme, bytes->data, bytes->len);
        g_assert_nonnull(key);
        g_assert_true(scheme->decapsulate(key, ciphertext->data, shared));
        g_assert_cmpmem(shared, sizeof shared, expected->data, expected->len);
        scheme->close_secret(key);
    }
}

/* The second half of SHAKE256(d || SHA3-256(ciphertext)), by OpenSSL. */
static void find_rejection(const Keys *keys, const GByteArray *ciphertext, uint8_t shared[SHARED_BYTES])
{
    const Scheme *scheme = keys->scheme;
    uint8_t input[2 * SHARED_BYTES], output[2 * SHARED_BYTES];
    memcpy(input, keys->secret_bytes + scheme->secret_key_bytes - scheme->public_key_bytes - 32, 32);
    g_assert_true(EVP_Digest(ciphertext->data, ciphertext->len, input + 32, NULL, EVP_sha3_256(), NULL));
    EVP_MD_CTX *shake = EVP_MD_CTX_new();
    g_assert_true(EVP_DigestInit(shake, EVP_shake256()) && EVP_DigestUpdate(shake, input, sizeof input) &&
                  EVP_DigestFinalXOF(shake, output, sizeof output));
    EVP_MD_CTX_free(shake);
    memcpy(shared, output + SHARED_BYTES, SHARED_BYTES);
}

static void test_damage_in_each_byte(const Scheme *scheme)
{
    TestRandom source = random_from_number(21);
    g_autoptr(Keys) keys = keys_generate(scheme, &source);
    uint8_t shared[SHARED_BYTES], expected[SHARED_BYTES];
    g_autoptr(GByteArray) ciphertext = keys_encapsulate(keys, &source, shared);
    for (size_t i = 0; i < ciphertext->len; i++) {
        uint8_t bit = 1 << random_below(&source, 8);
        ciphertext->data[i] ^= bit;
        find_rejection(keys, ciphertext, expected);
        g_assert_true(scheme->decapsulate(keys->secret_key, ciphertext->data, shared));
        g_assert_cmpmem(shared, sizeof shared, expected, sizeof expected);
        ciphertext->data[i] ^= bit;
    }
}

/* The codes of 1, 0 and -1 are 0, 1 and 2. Only a change of sign keeps a secret ternary and of its weight. */
static void test_secret_codes(const Scheme *scheme)
{
    const SmaugtParameters *parameters = scheme->parameters;
    TestRandom source = random_from_number(22);
    g_autoptr(Keys) keys = keys_generate(scheme, &source);
    for (unsigned trial = 0; trial < 200; trial++) {
        size_t index = random_below(&source, parameters->rank * SMAUGT_DEGREE), shift = index % 4 * 2;
        uint8_t *byte = &keys->secret_bytes[index / 4], original = *byte, change = 1 + random_below(&source, 3);
        *byte ^= change << shift;
        void *key = scheme->open_secret(scheme, keys->secret_bytes, scheme->secret_key_bytes);
        g_assert_cmpint(key != NULL, ==, change == 2 && (original >> shift & 1) == 0);
        scheme->close_secret(key);
        *byte = original;
    }
}

static void check_product(const SmaugtPolynomial *wide, const SmaugtPolynomial *ternary)
{
    SmaugtSpectrum a[SMAUGT_MAX_RANK], b[SMAUGT_MAX_RANK];
    SmaugtPolynomial product, expected = {0};
    for (size_t i = 0; i < SMAUGT_DEGREE; i++) {
        for (size_t j = 0; j < SMAUGT_DEGREE; j++) {
            int term = SMAUGT_MAX_RANK * wide->at[i] * ternary->at[j];
            int16_t *sum = &expected.at[(i + j) % SMAUGT_DEGREE];
            *sum = (int16_t)(*sum + (i + j < SMAUGT_DEGREE ? term : -term));
        }
    }
    for (CpuLevel level = CPU_LEVEL_PORTABLE; level <= cpu_best_level(); level++) {
        cpu_set_level(level);
        for (size_t i = 0; i < SMAUGT_MAX_RANK; i++) {
            smaugt_transform(&a[i], wide);
            smaugt_transform(&b[i], ternary);
        }
        smaugt_dot(&product, a, 1, b, SMAUGT_MAX_RANK);
        g_assert_cmpmem(product.at, sizeof product.at, expected.at, sizeof expected.at);
    }
}

/* A peer chooses the wide factor, so the extremes must work too. Equal terms make the largest sums. */
static void test_products(void)
{
    TestRandom source = random_from_number(23);
    for (unsigned trial = 0; trial < 100; trial++) {
        SmaugtPolynomial wide, ternary;
        for (size_t i = 0; i < SMAUGT_DEGREE; i++) {
            wide.at[i] = trial < 2 ? 2047 : trial % 2 ? 2047 * random_below(&source, 2) : random_below(&source, 2048);
            ternary.at[i] = trial < 2 ? 1 - 2 * (int)trial : (int)random_below(&source, 3) - 1;
        }
        check_product(&wide, &ternary);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    scheme_add_properties();
    scheme_add_at_each_level("answers", test_answers);
    scheme_add_at_each_level("rejection-vectors", test_rejection_vectors);
    scheme_add_at_each_level("damage-in-each-byte", test_damage_in_each_byte);
    scheme_add_at_each_level("secret-codes", test_secret_codes);
    g_test_add_func("/parts/products", test_products);
    return g_test_run();
}
