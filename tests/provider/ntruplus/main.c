#include "schemes/answers.h"
#include "schemes/properties.h"

#include "ntruplus/field.h"
#include "ntruplus/noise.h"
#include "ntruplus/ntruplus.h"
#include "ntruplus/ring.h"
#include "ntruplus/transform.h"

enum { Q = NTRUPLUS_Q, SHARED_BYTES = 32 };

static void test_answers(const Scheme *scheme)
{
    answers_check(scheme, random_nist, NULL);
}

static int residue(int value)
{
    return (value % Q + Q) % Q;
}

static int centred(int value)
{
    return residue(value + Q / 2) - Q / 2;
}

/* The bounds that field.h states, for every input. */
static void test_field(void)
{
    for (int a = INT16_MIN; a <= INT16_MAX; a++) {
        g_assert_cmpint(field_canonical((int16_t)a), ==, residue(a));
        g_assert_cmpint(abs(field_reduce((int16_t)a)), <=, (Q + 1) / 2);
        if (abs(a) < 4 * Q)
            g_assert_cmpint(field_reduce((int16_t)a), ==, centred(a));
        int product = field_multiply((int16_t)a, Q / 2);
        g_assert_cmpint(residue(product * FIELD_R), ==, residue(a * (Q / 2)));
        g_assert_cmpint(4 * abs(product), <=, 3 * Q);
    }
}

/* Against the schoolbook product modulo x^n - x^(n/2) + 1, with the largest coefficients that the transform takes. */
static void test_product(const Scheme *scheme)
{
    const NtruplusParameters *parameters = scheme->parameters;
    size_t n = parameters->degree;
    TestRandom source = random_from_number(10);
    NtruplusPolynomial f, g;
    int expected[2 * NTRUPLUS_MAX_DEGREE] = {0};
    for (size_t i = 0; i < n; i++) {
        f.at[i] = random_below(&source, 8) ? 4 : -4;
        g.at[i] = random_below(&source, 8) ? -4 : 3;
    }
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < n; j++)
            expected[i + j] += f.at[i] * g.at[j];
    for (size_t i = 2 * n - 1; i >= n; i--) {
        expected[i - n / 2] += expected[i];
        expected[i - n] -= expected[i];
    }
    ntruplus_transform(parameters, &f);
    ntruplus_transform(parameters, &g);
    ntruplus_multiply(parameters, &f, &f, &g);
    ntruplus_transform_back(parameters, &f);
    for (size_t i = 0; i < n; i++)
        g_assert_cmpint(f.at[i], ==, centred(expected[i]));
    ntruplus_modulo_3(parameters, &f);
    for (size_t i = 0; i < n; i++)
        g_assert_cmpint(f.at[i], ==, (centred(expected[i]) + 3 * Q + 1) % 3 - 1);
}

static void test_no_inverse(const Scheme *scheme)
{
    const NtruplusParameters *parameters = scheme->parameters;
    NtruplusPolynomial f = {{1}}, inverse;
    bool invertible;
    ntruplus_transform(parameters, &f);
    for (size_t leaf = 0; leaf < parameters->blocks * NTRUPLUS_BLOCK_LEAVES; leaf++) {
        size_t lane = leaf % NTRUPLUS_BLOCK_LEAVES;
        int16_t *constant = &f.at[(leaf - lane) * parameters->leaf_degree + lane];
        *constant = Q;
        ntruplus_invert(parameters, &inverse, &f, &invertible);
        g_assert_false(invertible);
        *constant = 1;
    }
    ntruplus_invert(parameters, &inverse, &f, &invertible);
    g_assert_true(invertible);
}

/* Line 4 of algorithm 5, for each coefficient and each bit of the pad. */
static void test_unpad(const Scheme *scheme)
{
    const NtruplusParameters *parameters = scheme->parameters;
    size_t n = parameters->degree;
    for (size_t trial = 0; trial < 6 * n; trial += 5) {
        size_t i = trial / 6;
        int bit = trial % 2 != 0, coefficient = (int)(trial % 3) - 1;
        NtruplusPolynomial f = {0};
        uint8_t pad[NTRUPLUS_MAX_DEGREE / 4] = {0}, message[NTRUPLUS_MAX_DEGREE / 8];
        bool valid;
        f.at[i] = (int16_t)coefficient;
        pad[(n + i) / 8] = bit << i % 8;
        ntruplus_unpad(parameters, message, &f, pad, &valid);
        g_assert_cmpint(valid, ==, coefficient + bit == 0 || coefficient + bit == 1);
        if (valid)
            g_assert_cmpint(message[i / 8], ==, (coefficient + bit) << i % 8);
    }
}

/* A copy in which the first value that can take it, from an offset on, is greater by q: the same polynomial. */
static uint8_t *respelt(const uint8_t *bytes, size_t size, size_t offset)
{
    uint8_t *copy = g_memdup2(bytes, size), *at = copy + offset;
    while ((at[0] | (at[1] & 15) << 8) + Q > 0xfff)
        at += 3;
    int sum = (at[0] | at[1] << 8) + Q;
    at[0] = (uint8_t)sum;
    at[1] = (uint8_t)(sum >> 8);
    return copy;
}

static void test_not_canonical(const Scheme *scheme)
{
    TestRandom source = random_from_number(11);
    g_autoptr(Keys) keys = keys_generate(scheme, &source);
    uint8_t shared[SHARED_BYTES];
    g_autoptr(GByteArray) ciphertext = keys_encapsulate(keys, &source, shared);
    size_t size = scheme->public_key_bytes;
    for (size_t offset = 0; offset < size; offset += size / 3) {
        g_autofree uint8_t *public_key = respelt(keys->public_bytes, size, offset);
        g_autofree uint8_t *secret_key = respelt(keys->secret_bytes, scheme->secret_key_bytes, 2 * offset);
        g_autofree uint8_t *changed = respelt(ciphertext->data, size, offset);
        g_assert_null(scheme->open_public(scheme, public_key, size));
        g_assert_null(scheme->open_secret(scheme, secret_key, scheme->secret_key_bytes));
        g_assert_false(scheme->decapsulate(keys->secret_key, changed, shared));
    }
    /* The last value at q - 1, then at q. */
    keys->public_bytes[size - 1] = Q >> 4;
    keys->public_bytes[size - 2] &= 15;
    void *highest = scheme->open_public(scheme, keys->public_bytes, size);
    g_assert_nonnull(highest);
    scheme->close_public(highest);
    keys->public_bytes[size - 2] |= 16;
    g_assert_null(scheme->open_public(scheme, keys->public_bytes, size));
}

static void test_rejection(const Scheme *scheme)
{
    TestRandom source = random_from_number(12);
    g_autoptr(Keys) keys = keys_generate(scheme, &source);
    uint8_t shared[SHARED_BYTES], zeros[SHARED_BYTES] = {0};
    g_autoptr(GByteArray) ciphertext = keys_encapsulate(keys, &source, shared);
    for (size_t i = 0; i < ciphertext->len; i += 7) {
        ciphertext->data[i] ^= 1 << i % 8;
        g_assert_false(scheme->decapsulate(keys->secret_key, ciphertext->data, shared));
        g_assert_cmpmem(shared, sizeof shared, zeros, sizeof zeros);
        ciphertext->data[i] ^= 1 << i % 8;
    }
    /* This one decrypts to a message, so only the check of r can refuse it. */
    memset(ciphertext->data, 0, ciphertext->len);
    g_assert_false(scheme->decapsulate(keys->secret_key, ciphertext->data, shared));
}

/* In f, in the inverse of h and in the digest. */
static void test_damaged_secret_key(const Scheme *scheme)
{
    TestRandom source = random_from_number(13);
    g_autoptr(Keys) keys = keys_generate(scheme, &source);
    for (size_t offset = 0; offset < scheme->secret_key_bytes; offset += scheme->public_key_bytes) {
        keys->secret_bytes[offset] ^= 1;
        void *damaged = scheme->open_secret(scheme, keys->secret_bytes, scheme->secret_key_bytes);
        g_assert_false(scheme->derive_public(damaged, keys->public_bytes));
        scheme->close_secret(damaged);
        keys->secret_bytes[offset] ^= 1;
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    scheme_add_properties();
    g_test_add_func("/field", test_field);
    scheme_add_at_each_level("answers", test_answers);
    scheme_add_at_each_level("product", test_product);
    scheme_add_at_each_level("no-inverse", test_no_inverse);
    scheme_add_at_each_level("unpad", test_unpad);
    scheme_add_at_each_level("not-canonical", test_not_canonical);
    scheme_add_at_each_level("rejection", test_rejection);
    scheme_add_at_each_level("damaged-secret-key", test_damaged_secret_key);
    return g_test_run();
}
