/* Signing and verifying (algorithms 8 and 9), and a signature's encoding. Both return false if memory runs out. */
#pragma once

#include "aimer/aim2.h"

/* salt, h1 and h2; then for each repetition the path, a commitment, the offsets and a share of alpha. */
#define AIMER_SIGNATURE_BYTES(words, sboxes, depth, repetitions)                                                       \
    ((5 + ((depth) + (sboxes) + 5) * (repetitions)) * 8 * (words))

/* Leaves secrets on the stack, for the caller to wipe. */
bool aimer_sign(const AimerParameters *parameters, const AimerStatement *statement, const AimerWitness *witness,
                AimerElement randomness, const uint8_t *message, size_t message_size, uint8_t *signature);

/* The signature has the right size. Any such string is a canonical encoding. */
bool aimer_verify(const AimerParameters *parameters, const AimerStatement *statement, const uint8_t *message,
                  size_t message_size, const uint8_t *signature);
