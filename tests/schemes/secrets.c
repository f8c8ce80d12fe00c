/* Runs each operation of a scheme with its secrets marked, for Valgrind to watch (see common/secret.h). All random
 * bytes count as secret, so a scheme publishes those that its specification makes public.
 *
 * Usage: PROGRAM lists the cases; PROGRAM CASE runs one and prints the processor level; PROGRAM CASE leak also
 * branches on a byte of the secret key, which Valgrind must report. */
#include "common/cpu.h"
#include "common/keccak.h"
#include "common/secret.h"
#include "schemes/cases.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    Random random;
    Keccak shake;
} MarkedRandom;

static bool fill_marked(Random *random, uint8_t *out, size_t size)
{
    keccak_squeeze(&((MarkedRandom *)random)->shake, out, size);
    secret_mark(out, size);
    return true;
}

static void require(bool holds, const char *what)
{
    if (!holds) {
        fprintf(stderr, "failed: %s\n", what);
        exit(EXIT_FAILURE);
    }
}

static void sign(const Scheme *scheme, Random *random, const void *public_key, const void *secret_key, uint8_t *output)
{
    static const uint8_t message[] = "a public message";
    size_t size;
    require(scheme->sign(secret_key, random, message, sizeof message, output, &size), "sign");
    secret_publish(output, size);
    require(scheme->verify(public_key, message, sizeof message, output, size), "verify");
}

static void exchange(const Scheme *scheme, Random *random, const void *public_key, const void *secret_key,
                     uint8_t *output)
{
    size_t size = scheme->shared_secret_bytes;
    uint8_t *shared = malloc(2 * size);
    require(scheme->encapsulate(public_key, random, output, shared), "encapsulate");
    secret_publish(output, scheme->output_bytes);
    require(secret_reveal(scheme->decapsulate(secret_key, output, shared + size)), "decapsulate");
    secret_publish(shared, 2 * size);
    require(memcmp(shared, shared + size, size) == 0, "agree");

    output[scheme->output_bytes / 2] ^= 1;
    bool answered = secret_reveal(scheme->decapsulate(secret_key, output, shared + size));
    secret_publish(shared, 2 * size);
    require(!answered || memcmp(shared, shared + size, size) != 0, "reject");
    free(shared);
}

static void run(const SchemeCase *row, bool leak)
{
    const Scheme *scheme = row->scheme;
    MarkedRandom source = {.random.fill = fill_marked};
    keccak_start(&source.shake, KECCAK_SHAKE256_RATE);
    keccak_finish(&source.shake, KECCAK_SHAKE);
    uint8_t *public_bytes = malloc(scheme->public_key_bytes), *secret_bytes = malloc(scheme->secret_key_bytes);
    uint8_t *output = malloc(scheme->output_bytes);

    require(scheme->generate(scheme, &source.random, public_bytes, secret_bytes), "generate");
    if (leak && secret_bytes[row->public_head_bytes] == 1)
        puts("the first secret byte is one");
    secret_publish(public_bytes, scheme->public_key_bytes);
    secret_publish(secret_bytes, scheme->secret_key_bytes);
    secret_mark(secret_bytes + row->public_head_bytes,
                scheme->secret_key_bytes - row->public_head_bytes - row->public_tail_bytes);

    void *public_key = scheme->open_public(scheme, public_bytes, scheme->public_key_bytes);
    void *secret_key = scheme->open_secret(scheme, secret_bytes, scheme->secret_key_bytes);
    require(public_key && secret_key, "open");
    require(scheme->derive_public(secret_key, public_bytes), "derive");
    (scheme->sign ? sign : exchange)(scheme, &source.random, public_key, secret_key, output);

    scheme->close_public(public_key);
    scheme->close_secret(secret_key);
    free(public_bytes);
    free(secret_bytes);
    free(output);
    puts(cpu_level_name(cpu_best_level()));
}

int main(int argc, char **argv)
{
    for (const SchemeCase *row = scheme_cases; row->name; row++) {
        if (argc == 1)
            printf("%s %s\n", row->name, row->slow ? "slow" : "quick");
        else if (strcmp(argv[1], row->name) == 0)
            run(row, argc > 2);
    }
    return EXIT_SUCCESS;
}
