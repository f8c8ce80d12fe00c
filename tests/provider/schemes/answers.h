/* Makes an official known-answer file again, as NIST's generator programs do, and compares it by its hash. */
#pragma once

#include "schemes/keys.h"

/* Each record's message is this much longer than the one before. */
enum { MESSAGE_STEP_BYTES = 33 };

/* Signs, and appends the lines after sk. */
typedef void AppendSignature(GString *text, const Keys *keys, TestRandom *source, const uint8_t *message, size_t size);

/* append_signature is NULL for a KEM. */
void answers_check(const Scheme *scheme, TestRandom (*start)(const uint8_t seed[NIST_SEED_BYTES]),
                   AppendSignature *append_signature);
