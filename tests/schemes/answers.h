/* Makes an official known-answer file again, as NIST's generator programs do, and compares it by its hash. */
#pragma once

#include "schemes/keys.h"

typedef struct {
    const Scheme *scheme;
    const char *title;                                        /* the first line, without "# " */
    const char *sha256;                                       /* of the file of 100 records */
    TestRandom (*start)(const uint8_t seed[NIST_SEED_BYTES]); /* random_nist if NULL */
    /* For signature schemes: signs, and appends the lines after sk. */
    void (*append_signature)(GString *text, const Keys *keys, TestRandom *source, const uint8_t *message, size_t size);
} KnownAnswers;

/* Takes a KnownAnswers, and suits g_test_add_data_func. */
void answers_check(const void *answers);
