#include "common/packing.h"
#include "haetae/haetae.h"
#include "haetae/parameters.h"
#include "schemes/answers.h"
#include "schemes/properties.h"
#include "schemes/rsp.h"

static const uint8_t text[] = "a message";

/* The authors' generator draws a context for each record, and does not print it. */
static void append_signature(GString *out, const Keys *keys, TestRandom *source, const uint8_t *bytes, size_t size)
{
    size_t signature_size = keys->scheme->output_bytes;
    g_autofree uint8_t *signature = g_malloc(signature_size);
    uint8_t randomness[HAETAE_RANDOMNESS_BYTES], context[UINT8_MAX];
    HaetaeMessage message = {bytes, size, context};
    random_bytes(source, randomness, sizeof randomness);
    random_bytes(source, &message.context_size, 1);
    random_bytes(source, context, message.context_size);
    g_assert_true(haetae_sign_message(keys->secret_key, randomness, &message, signature));
    g_assert_true(haetae_verify_message(keys->public_key, &message, signature, signature_size));
    g_assert_cmpint(keys->scheme->verify(keys->public_key, bytes, size, signature, signature_size), ==,
                    message.context_size == 0);
    g_string_append_printf(out, "siglen = %zu\n", signature_size);
    rsp_append(out, "sig", signature, signature_size);
}

static void test_answers(const Scheme *scheme)
{
    answers_check(scheme, random_nist, append_signature);
}

static bool verifies(const Keys *keys, const GByteArray *signature)
{
    return keys->scheme->verify(keys->public_key, text, sizeof text, signature->data, signature->len);
}

/* A step of 7 still reaches every byte. */
static void test_signature_bits(const Scheme *scheme)
{
    TestRandom source = random_from_number(31);
    g_autoptr(Keys) keys = keys_generate(scheme, &source);
    g_autoptr(GByteArray) signature = keys_sign(keys, &source, text, sizeof text);
    for (size_t bit = 0; bit < 8 * (size_t)signature->len; bit += scheme_slow_tests() ? 1 : 7) {
        signature->data[bit / 8] ^= 1 << bit % 8;
        g_assert_false(verifies(keys, signature));
        signature->data[bit / 8] ^= 1 << bit % 8;
    }
    g_assert_true(verifies(keys, signature));
}

/* Nobody can make a long signature with the right challenge, so the bound is lowered under an honest one. */
static void test_long_signature(const Scheme *original)
{
    Scheme scheme = *original;
    HaetaeParameters parameters = *(const HaetaeParameters *)scheme.parameters;
    scheme.parameters = &parameters;
    TestRandom source = random_from_number(32);
    g_autoptr(Keys) keys = keys_generate(&scheme, &source);
    g_autoptr(GByteArray) signature = keys_sign(keys, &source, text, sizeof text);
    g_assert_true(verifies(keys, signature));
    parameters.verifying_bound = parameters.signing_bound / 10 * 9;
    g_assert_false(verifies(keys, signature));
}

static void test_public_range(const Scheme *scheme)
{
    const HaetaeParameters *parameters = scheme->parameters;
    TestRandom source = random_from_number(33);
    g_autoptr(Keys) keys = keys_generate(scheme, &source);
    unsigned width = parameters->rounded ? 15 : 16, largest = parameters->rounded ? 32256 : 64512;
    for (size_t row = 0; row < parameters->rows; row++) {
        uint8_t *bytes = keys->public_bytes + HAETAE_SEED_BYTES + row * packing_bytes(width);
        int16_t values[HAETAE_DEGREE], *changed = &values[random_below(&source, HAETAE_DEGREE)];
        packing_read(values, bytes, width);
        for (unsigned value = largest + 1; value >= largest; value--) {
            *changed = (int16_t)value;
            packing_write(bytes, values, width);
            void *key = scheme->open_public(scheme, keys->public_bytes, scheme->public_key_bytes);
            g_assert_cmpint(key != NULL, ==, value == largest);
            scheme->close_public(key);
        }
    }
}

/* All but the signing seed at the end is bound together. */
static void test_inconsistent_secret_key(const Scheme *scheme)
{
    TestRandom source = random_from_number(34);
    g_autoptr(Keys) keys = keys_generate(scheme, &source);
    for (size_t i = 0; i < scheme->secret_key_bytes - HAETAE_SEED_BYTES; i += 5) {
        uint8_t bit = 1 << random_below(&source, 8);
        keys->secret_bytes[i] ^= bit;
        g_assert_null(scheme->open_secret(scheme, keys->secret_bytes, scheme->secret_key_bytes));
        keys->secret_bytes[i] ^= bit;
    }
}

/* Most keys made under a lax gamma are consistent but too long. Signing with one would leak it. */
static void test_long_secret_key(const Scheme *strict)
{
    Scheme lax = *strict;
    HaetaeParameters parameters = *(const HaetaeParameters *)strict->parameters;
    parameters.gamma *= 2;
    lax.parameters = &parameters;
    TestRandom source = random_from_number(35);
    unsigned refused = 0;
    for (unsigned trial = 0; trial < 20; trial++) {
        g_autoptr(Keys) keys = keys_generate(&lax, &source);
        void *key = strict->open_secret(strict, keys->secret_bytes, strict->secret_key_bytes);
        refused += key == NULL;
        strict->close_secret(key);
    }
    g_assert_cmpuint(refused, >, 10);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    scheme_add_properties();
    scheme_add_at_each_level("answers", test_answers);
    scheme_add_at_each_level("signature-bits", test_signature_bits);
    scheme_add_at_each_level("long-signature", test_long_signature);
    scheme_add_at_each_level("public-range", test_public_range);
    scheme_add_at_each_level("inconsistent-secret-key", test_inconsistent_secret_key);
    scheme_add_at_each_level("long-secret-key", test_long_secret_key);
    return g_test_run();
}
