/* The official known answers, and Bouncy Castle. */
#include "suite.h"

#include "falcon/solve.h"
#include "schemes/rsp.h"
#include "schemes/sets.h"

#include <glib/gstdio.h>

static GPtrArray *official_records(const Set *set)
{
    g_autofree char *name = g_strdup_printf("falcon/falcon%zu.rsp", set->parameters->degree);
    return rsp_read(name);
}

/* A signed message is a length of two bytes, nonce, message, a header of its own, and s2. */
static GByteArray *detach(const GByteArray *signed_message, size_t message_size)
{
    size_t header = 2 + FALCON_NONCE_BYTES + message_size;
    GByteArray *signature = g_byte_array_new();
    g_byte_array_append(signature, &(uint8_t){signed_message->data[header] + 0x10}, 1);
    g_byte_array_append(signature, signed_message->data + 2, FALCON_NONCE_BYTES);
    return g_byte_array_append(signature, signed_message->data + header + 1, signed_message->len - header - 1);
}

static bool verifies(const Scheme *scheme, const GByteArray *key, const GByteArray *message,
                     const GByteArray *signature)
{
    void *opened = scheme->open_public(scheme, key->data, key->len);
    g_assert_nonnull(opened);
    bool valid = scheme->verify(opened, message->data, message->len, signature->data, signature->len);
    scheme->close_public(opened);
    return valid;
}

static void check_record(const Set *set, GHashTable *record, TestRandom *source)
{
    const Scheme *scheme = set->plain;
    g_autoptr(GByteArray) public_key = rsp_bytes(record, "pk"), secret_key = rsp_bytes(record, "sk");
    g_autoptr(GByteArray) message = rsp_bytes(record, "msg"), signed_message = rsp_bytes(record, "sm");
    g_autoptr(GByteArray) signature = detach(signed_message, message->len);
    g_assert_true(verifies(scheme, public_key, message, signature));
    while (signature->len < set->padded->output_bytes)
        g_byte_array_append(signature, &(uint8_t){0}, 1);
    g_assert_cmpint(verifies(set->padded, public_key, message, signature), ==,
                    signature->len == set->padded->output_bytes);
    message->data[0] ^= 1;
    g_assert_false(verifies(scheme, public_key, message, signature));

    Keys keys = {scheme, .secret_key = scheme->open_secret(scheme, secret_key->data, secret_key->len)};
    g_assert_nonnull(keys.secret_key);
    g_autofree uint8_t *derived = g_malloc(scheme->public_key_bytes);
    g_assert_true(scheme->derive_public(keys.secret_key, derived));
    g_assert_cmpmem(derived, scheme->public_key_bytes, public_key->data, public_key->len);
    g_autoptr(GByteArray) ours = keys_sign(&keys, source, message->data, message->len);
    g_assert_true(verifies(scheme, public_key, message, ours));
    scheme->close_secret(keys.secret_key);
}

static void test_official(const Set *set)
{
    g_autoptr(GPtrArray) records = official_records(set);
    TestRandom source = random_from_number(1);
    for (size_t i = 0; records && i < records->len; i++)
        check_record(set, records->pdata[i], &source);
}

/* Rounding makes the reduced solution unique, so any right solver finds the official one. */
static void test_official_solutions(const Set *set)
{
    g_autoptr(GPtrArray) records = official_records(set);
    static FalconSolver solver;
    for (size_t i = 0; records && i < records->len; i++) {
        g_autoptr(GByteArray) key = rsp_bytes(records->pdata[i], "sk");
        FalconTrapdoor official = trapdoor_of(set, key->data), ours = official;
        memset(ours.big_f, 0, sizeof ours.big_f);
        g_assert_cmpint(falcon_solve(&solver, &ours, set->parameters->log_degree), ==, FALCON_SOLVED);
        g_assert_cmpmem(ours.big_f, sizeof ours.big_f, official.big_f, sizeof official.big_f);
    }
}

static bool has_peer(void)
{
    const char *jar = g_getenv("PQTOLL_BOUNCY_CASTLE");
    if (!jar || !*jar)
        g_test_skip("PQTOLL_BOUNCY_CASTLE does not name Bouncy Castle's bcprov jar");
    return !g_test_failed();
}

/* Gives what Peer.java prints. */
static char *run_peer(const Set *set, const char *file)
{
    g_autofree char *degree = g_strdup_printf("%zu", set->parameters->degree);
    const char *command[] = {"java", "-cp", g_getenv("PQTOLL_BOUNCY_CASTLE"), PEER_SOURCE, degree, file, NULL};
    g_autoptr(GError) error = NULL;
    char *output = NULL;
    int status;
    if (g_spawn_sync(NULL, (char **)command, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &output, NULL, &status, &error))
        g_spawn_check_wait_status(status, &error);
    g_assert_no_error(error);
    return output;
}

/* Bouncy Castle draws as the reference code does, so it can make the whole official file again. */
static void test_all_official(const Set *set)
{
    if (!has_peer())
        return;
    g_autofree char *text = run_peer(set, NULL);
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
    g_assert_cmpstr(hash, ==, scheme_case_of(set->plain)->sha256);
    g_auto(GStrv) lines = g_strsplit_set(text, "\n", -1);
    g_autoptr(GPtrArray) records = rsp_parse(lines);
    TestRandom source = random_from_number(2);
    for (size_t i = 0; i < records->len; i++)
        check_record(set, records->pdata[i], &source);
}

static void test_peer_verifies(const Set *set)
{
    if (!has_peer())
        return;
    TestRandom source = random_from_number(3);
    g_autoptr(GString) text = g_string_new(NULL), expected = g_string_new(NULL);
    for (int key = 0; key < 10; key++) {
        g_autoptr(Keys) keys = keys_generate(set->plain, &source);
        for (size_t i = 0; i < 11; i++) {
            uint8_t message[300];
            size_t size = 29 * i;
            random_bytes(&source, message, size);
            g_autoptr(GByteArray) signature = keys_sign(keys, &source, message, size);
            bool spoilt = i == 10;
            message[0] ^= spoilt;
            rsp_append(text, "pk", keys->public_bytes, set->plain->public_key_bytes);
            rsp_append(text, "msg", message, size);
            rsp_append(text, "sig", signature->data, signature->len);
            g_string_append(expected, spoilt ? "false\n" : "true\n");
        }
    }
    g_autofree char *path = NULL;
    g_assert_true(g_close(g_file_open_tmp(NULL, &path, NULL), NULL));
    g_assert_true(g_file_set_contents(path, text->str, -1, NULL));
    g_autofree char *verdicts = run_peer(set, path);
    g_unlink(path);
    g_assert_cmpstr(verdicts, ==, expected->str);
}

void add_answer_tests(void)
{
    suite_add_for_levels("official-answers", test_official);
    suite_add("official-solutions", test_official_solutions);
    suite_add("bouncy-castle-all-official-answers", test_all_official);
    suite_add("bouncy-castle-verifies", test_peer_verifies);
}
