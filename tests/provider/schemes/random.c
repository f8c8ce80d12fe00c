#include "schemes/random.h"

#include <glib.h>
#include <openssl/evp.h>

enum { AES_BLOCK_BYTES = 16 };

static bool may_draw(TestRandom *source)
{
    if (source->draws_left == 0)
        return false;
    source->draws_left--;
    return true;
}

static bool fill_from_shake(Random *random, uint8_t *out, size_t size)
{
    TestRandom *source = (TestRandom *)random;
    if (!may_draw(source))
        return false;
    keccak_squeeze(&source->shake, out, size);
    return true;
}

TestRandom random_shake(const uint8_t seed[NIST_SEED_BYTES])
{
    TestRandom source = {.random.fill = fill_from_shake, .draws_left = SIZE_MAX};
    keccak_start(&source.shake, KECCAK_SHAKE256_RATE);
    keccak_absorb(&source.shake, seed, NIST_SEED_BYTES);
    keccak_absorb(&source.shake, (const uint8_t[]){0}, 1);
    keccak_finish(&source.shake, KECCAK_SHAKE);
    return source;
}

TestRandom random_from_number(uint64_t seed)
{
    uint8_t bytes[NIST_SEED_BYTES] = {0};
    memcpy(bytes, &seed, sizeof seed);
    return random_shake(bytes);
}

static void run_counter(TestRandom *source, uint8_t *out, size_t size)
{
    EVP_CIPHER_CTX *aes = EVP_CIPHER_CTX_new();
    g_assert_true(EVP_EncryptInit(aes, EVP_aes_256_ecb(), source->key, NULL));
    for (size_t done = 0; done < size; done += AES_BLOCK_BYTES) {
        for (int i = AES_BLOCK_BYTES - 1; i >= 0; i--)
            if (++source->counter[i] != 0)
                break;
        uint8_t block[2 * AES_BLOCK_BYTES];
        int written;
        g_assert_true(EVP_EncryptUpdate(aes, block, &written, source->counter, AES_BLOCK_BYTES));
        memcpy(out + done, block, MIN(size - done, AES_BLOCK_BYTES));
    }
    EVP_CIPHER_CTX_free(aes);
}

static void update(TestRandom *source, const uint8_t *provided)
{
    uint8_t next[NIST_SEED_BYTES];
    run_counter(source, next, sizeof next);
    for (size_t i = 0; provided && i < sizeof next; i++)
        next[i] ^= provided[i];
    memcpy(source->key, next, sizeof source->key);
    memcpy(source->counter, next + sizeof source->key, sizeof source->counter);
}

static bool fill_from_aes(Random *random, uint8_t *out, size_t size)
{
    TestRandom *source = (TestRandom *)random;
    if (!may_draw(source))
        return false;
    run_counter(source, out, size);
    update(source, NULL);
    return true;
}

TestRandom random_nist(const uint8_t seed[NIST_SEED_BYTES])
{
    TestRandom source = {.random.fill = fill_from_aes, .draws_left = SIZE_MAX};
    update(&source, seed);
    return source;
}

void random_bytes(TestRandom *source, void *out, size_t size)
{
    g_assert_true(source->random.fill(&source->random, out, size));
}

uint32_t random_below(TestRandom *source, uint32_t bound)
{
    uint64_t word;
    random_bytes(source, &word, sizeof word);
    return word % bound;
}
