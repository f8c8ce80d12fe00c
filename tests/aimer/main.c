#include "aimer/aimer.h"
#include "common/cpu.h"
#include "schemes/answers.h"
#include "schemes/properties.h"
#include "schemes/rsp.h"

static void append_signature(GString *text, const Keys *keys, TestRandom *source, const uint8_t *message, size_t size)
{
    g_autoptr(GByteArray) signed_message = keys_sign(keys, source, message, size);
    g_assert_true(keys->scheme->verify(keys->public_key, message, size, signed_message->data, signed_message->len));
    g_byte_array_prepend(signed_message, message, size);
    g_string_append_printf(text, "smlen = %u\n", signed_message->len);
    rsp_append(text, "sm", signed_message->data, signed_message->len);
}

/* In the order of scheme_cases. */
static const KnownAnswers answers[] = {
    {&aimer_128f, "aimer128f", "bd2bf0e826d7f80a3110ea436437b425be521ef0724322e53543566f32a58291",
     .append_signature = append_signature},
    {&aimer_128s, "aimer128s", "8959b24dfa59a84f21e822db37bc89012319814478ab30be0471ef1b7924bfef",
     .append_signature = append_signature},
    {&aimer_192f, "aimer192f", "d54a9225e37bec1c21f398ba0f6fd2d3400d0a4e7e42578b5b1ac892d5824e7b",
     .append_signature = append_signature},
    {&aimer_192s, "aimer192s", "826ac0f6e10c6ac30fe50b1048ecf4d5f6c7ecbf9a15a20755cf109d61783f17",
     .append_signature = append_signature},
    {&aimer_256f, "aimer256f", "dff42effc0d43985f3e763c03ba442fe04aa7d5e5341c15e0cb94e0b0b6456e4",
     .append_signature = append_signature},
    {&aimer_256s, "aimer256s", "ca00d1362544b5555343a5927cc12f1aee90489c6b734ce7ff80a5027fd0f916",
     .append_signature = append_signature},
};

static void test_answers(const void *data)
{
    for (CpuLevel level = CPU_LEVEL_PORTABLE; level <= cpu_best_level(); level++) {
        g_test_message("%s", cpu_level_name(level));
        cpu_set_level(level);
        answers_check(data);
    }
}

/* The s sets take ten times as long. */
static void test_slow_answers(const void *data)
{
    if (scheme_slow_tests())
        test_answers(data);
    else
        g_test_skip("slow; set PQTOLL_SLOW_TESTS=1");
}

/* Flips every step-th bit, one at a time. */
static void check_flips(const Scheme *scheme, size_t step)
{
    TestRandom source = random_from_number(11);
    g_autoptr(Keys) keys = keys_generate(scheme, &source);
    const uint8_t message[] = "message";
    g_autoptr(GByteArray) signature = keys_sign(keys, &source, message, sizeof message);
    for (size_t bit = 0; bit < 8 * (size_t)signature->len; bit += step) {
        signature->data[bit / 8] ^= 1 << bit % 8;
        if (scheme->verify(keys->public_key, message, sizeof message, signature->data, signature->len))
            g_test_fail_printf("bit %zu of the signature does not count", bit);
        signature->data[bit / 8] ^= 1 << bit % 8;
    }
    g_assert_true(scheme->verify(keys->public_key, message, sizeof message, signature->data, signature->len));
}

/* Either step reaches every word of the signature, and every place in a word. */
static void test_signature_bits(void)
{
    check_flips(&aimer_128f, scheme_slow_tests() ? 7 : 63);
}

/* pt, iv and ct are bound to each other, so no byte of a secret key can change alone. */
static void test_inconsistent_secret_key(const void *data)
{
    const Scheme *scheme = data;
    TestRandom source = random_from_number(12);
    g_autoptr(Keys) keys = keys_generate(scheme, &source);
    for (size_t i = 0; i < scheme->secret_key_bytes; i++) {
        uint8_t bit = 1 << random_below(&source, 8);
        keys->secret_bytes[i] ^= bit;
        g_assert_null(scheme->open_secret(scheme, keys->secret_bytes, scheme->secret_key_bytes));
        keys->secret_bytes[i] ^= bit;
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    scheme_add_tests(scheme_cases);
    for (size_t i = 0; i < G_N_ELEMENTS(answers); i++) {
        const char *name = scheme_cases[i].name;
        g_autofree char *of_answers = g_strdup_printf("/%s/answers", name);
        g_autofree char *of_key = g_strdup_printf("/%s/inconsistent-secret-key", name);
        g_test_add_data_func(of_answers, &answers[i], g_str_has_suffix(name, "s") ? test_slow_answers : test_answers);
        g_test_add_data_func(of_key, answers[i].scheme, test_inconsistent_secret_key);
    }
    g_test_add_func("/aimer-128f/signature-bits", test_signature_bits);
    return g_test_run();
}
