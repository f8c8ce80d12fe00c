/* Falcon's own tests. Each runs for both degrees. */
#pragma once

#include "common/cpu.h"
#include "falcon/codec.h"
#include "schemes/keys.h"

typedef struct {
    const Scheme *plain, *padded;
    const FalconParameters *parameters;
} Set;

typedef void SetTest(const Set *set);

/* Adds a test that runs at the best processor level, or at each in turn. */
void suite_add(const char *name, SetTest *test);
void suite_add_for_levels(const char *name, SetTest *test);

void add_answer_tests(void);
void add_arithmetic_tests(void);
void add_distribution_tests(void);
void add_encoding_tests(void);
void add_sampling_tests(void);
void add_textbook_tests(void);

/* The exact product modulo x^degree + 1, term by term. */
void schoolbook_multiply(int64_t *product, const int16_t *a, const int16_t *b, size_t degree);
/* Modulo q, in [-q/2, q/2]. */
int16_t centred(int64_t value);
FalconTrapdoor trapdoor_of(const Set *set, const uint8_t *secret_key);
