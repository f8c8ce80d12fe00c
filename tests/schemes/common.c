/* What the schemes share, at each processor level, against OpenSSL and NIST's known answers. */
#include "common/bits.h"
#include "common/chacha.h"
#include "common/cpu.h"
#include "schemes/random.h"
#include "schemes/rsp.h"

#include <openssl/evp.h>

enum { LONGEST = 600 };

static const struct {
    const char *name;
    size_t rate;
    KeccakDomain domain;
    size_t output_bytes;
} hashes[] = {
    {"SHAKE128", KECCAK_SHAKE128_RATE, KECCAK_SHAKE, LONGEST},
    {"SHAKE256", KECCAK_SHAKE256_RATE, KECCAK_SHAKE, LONGEST},
    {"SHA3-256", KECCAK_SHA3_256_RATE, KECCAK_SHA3, 32},
    {"SHA3-512", KECCAK_SHA3_512_RATE, KECCAK_SHA3, 64},
};

static void check_hash(size_t hash, const uint8_t *in, size_t size, const uint8_t *out)
{
    uint8_t expected[LONGEST];
    size_t wanted = hashes[hash].output_bytes;
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    g_assert_true(EVP_DigestInit(context, EVP_get_digestbyname(hashes[hash].name)));
    g_assert_true(EVP_DigestUpdate(context, in, size));
    g_assert_true(hashes[hash].domain == KECCAK_SHAKE ? EVP_DigestFinalXOF(context, expected, wanted)
                                                      : EVP_DigestFinal(context, expected, NULL));
    EVP_MD_CTX_free(context);
    g_assert_cmpmem(out, wanted, expected, wanted);
}

/* Input and output each go in two parts. */
static void check_sponges(size_t hash, size_t ways, size_t size, TestRandom *source)
{
    uint8_t in[KECCAK_MAX_WAYS][LONGEST], out[KECCAK_MAX_WAYS][LONGEST];
    size_t wanted = hashes[hash].output_bytes;
    size_t in_split = random_below(source, size + 1), out_split = random_below(source, wanted);
    const uint8_t *in_parts[2][KECCAK_MAX_WAYS];
    uint8_t *out_parts[2][KECCAK_MAX_WAYS];
    for (size_t way = 0; way < ways; way++) {
        random_bytes(source, in[way], size);
        in_parts[0][way] = in[way];
        in_parts[1][way] = in[way] + in_split;
        out_parts[0][way] = out[way];
        out_parts[1][way] = out[way] + out_split;
    }
    if (ways == 1) {
        Keccak keccak;
        keccak_start(&keccak, hashes[hash].rate);
        keccak_absorb(&keccak, in[0], in_split);
        keccak_absorb(&keccak, in[0] + in_split, size - in_split);
        keccak_finish(&keccak, hashes[hash].domain);
        keccak_squeeze(&keccak, out[0], out_split);
        keccak_squeeze(&keccak, out[0] + out_split, wanted - out_split);
    } else {
        KeccakBatch batch;
        keccak_batch_start(&batch, ways, hashes[hash].rate);
        keccak_batch_absorb(&batch, in_parts[0], in_split);
        keccak_batch_absorb(&batch, in_parts[1], size - in_split);
        keccak_batch_finish(&batch, hashes[hash].domain);
        keccak_batch_squeeze(&batch, out_parts[0], out_split);
        keccak_batch_squeeze(&batch, out_parts[1], wanted - out_split);
    }
    for (size_t way = 0; way < ways; way++)
        check_hash(hash, in[way], size, out[way]);
}

static void test_keccak(const void *ways)
{
    TestRandom source = random_from_number(1);
    for (CpuLevel level = CPU_LEVEL_PORTABLE; level <= cpu_best_level(); level++) {
        cpu_set_level(level);
        for (size_t hash = 0; hash < G_N_ELEMENTS(hashes); hash++)
            for (size_t size = 0; size <= 2 * hashes[hash].rate + 1; size++)
                check_sponges(hash, GPOINTER_TO_SIZE(ways), size, &source);
    }
}

static void test_chacha(void)
{
    enum { WORDS = 3 * CHACHA_BATCH_WORDS };
    TestRandom source = random_from_number(2);
    ChaCha start = {0};
    random_bytes(&source, start.key, sizeof start.key);
    uint32_t expected[WORDS] = {0}, words[WORDS];
    EVP_CIPHER_CTX *context = EVP_CIPHER_CTX_new();
    int written;
    g_assert_true(EVP_EncryptInit(context, EVP_chacha20(), (uint8_t *)start.key, (const uint8_t[16]){0}));
    g_assert_true(EVP_EncryptUpdate(context, (uint8_t *)expected, &written, (uint8_t *)expected, sizeof expected));
    EVP_CIPHER_CTX_free(context);

    for (CpuLevel level = CPU_LEVEL_PORTABLE; level <= cpu_best_level(); level++) {
        cpu_set_level(level);
        ChaCha chacha = start;
        chacha_fill(&chacha, words, CHACHA_BATCH_WORDS);
        chacha_fill(&chacha, words + CHACHA_BATCH_WORDS, WORDS - CHACHA_BATCH_WORDS);
        for (size_t i = 0; i < WORDS; i++) {
            size_t within = i % CHACHA_BATCH_WORDS;
            g_assert_cmphex(words[i - within + within % 16 * CHACHA_LANES + within / 16], ==, expected[i]);
        }
    }
}

static void test_bits(void)
{
    enum { COUNT = 24 };
    TestRandom source = random_from_number(3);
    for (unsigned width = 1; width <= 14; width++) {
        int16_t values[COUNT], read[COUNT];
        for (size_t i = 0; i < COUNT; i++)
            values[i] = (int16_t)random_below(&source, 1U << width);
        size_t size = COUNT / 8 * width;
        g_autofree uint8_t *packed = g_malloc(size);
        g_assert_true(bits_pack(packed, values, COUNT, width) == packed + size);
        for (size_t bit = 0; bit < 8 * size; bit++)
            g_assert_cmpint(packed[bit / 8] >> (7 - bit % 8) & 1, ==,
                            values[bit / width] >> (width - 1 - bit % width) & 1);
        g_assert_true(bits_unpack(read, packed, COUNT, width) == packed + size);
        g_assert_cmpmem(read, sizeof read, values, sizeof values);
    }
}

static void test_level_cap(void)
{
    g_unsetenv("PQTOLL_CPU");
    CpuLevel best = cpu_best_level();
    for (CpuLevel cap = CPU_LEVEL_PORTABLE; cap <= CPU_LEVEL_AVX512; cap++) {
        g_setenv("PQTOLL_CPU", cpu_level_name(cap), TRUE);
        g_assert_cmpint(cpu_best_level(), ==, MIN(cap, best));
    }
}

static void check_draw(TestRandom *source, GHashTable *record, const char *field)
{
    g_autoptr(GByteArray) expected = rsp_bytes(record, field);
    g_autofree uint8_t *drawn = g_malloc(expected->len);
    random_bytes(source, drawn, expected->len);
    g_assert_cmpmem(drawn, expected->len, expected->data, expected->len);
}

static void test_generators(void)
{
    g_autoptr(GPtrArray) falcon = rsp_read("falcon/falcon512.rsp");
    g_autoptr(GPtrArray) hqc = falcon ? rsp_read("hqc/hqc-1.rsp") : NULL;
    if (!hqc)
        return;
    uint8_t seed[NIST_SEED_BYTES];
    for (size_t i = 0; i < sizeof seed; i++)
        seed[i] = i;
    TestRandom nist = random_nist(seed), shake = random_shake(seed);
    for (size_t i = 0; i < falcon->len; i++) {
        check_draw(&nist, falcon->pdata[i], "seed");
        check_draw(&nist, falcon->pdata[i], "msg");
    }
    for (size_t i = 0; i < hqc->len; i++)
        check_draw(&shake, hqc->pdata[i], "seed");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_data_func("/keccak/single", GSIZE_TO_POINTER(1), test_keccak);
    g_test_add_data_func("/keccak/four", GSIZE_TO_POINTER(4), test_keccak);
    g_test_add_data_func("/keccak/eight", GSIZE_TO_POINTER(8), test_keccak);
    g_test_add_func("/chacha", test_chacha);
    g_test_add_func("/bits", test_bits);
    g_test_add_func("/generators", test_generators);
    g_test_add_func("/level-cap", test_level_cap);
    return g_test_run();
}
