/* HAETAE as in version 1.1.2 of its authors' release. The figures and sections named in this folder are those of
 * version 3.0 of the specification. The records sign and verify with an empty context. */
#pragma once

#include "../scheme.h"

extern const Scheme haetae_2, haetae_3, haetae_5;

enum { HAETAE_RANDOMNESS_BYTES = 32 };

typedef struct {
    const uint8_t *bytes;
    size_t size;
    const uint8_t *context;
    uint8_t context_size;
} HaetaeMessage;

/* The same operations on opened keys, with a context and with the signer's randomness given. A signature always has the
 * record's output_bytes. */
MUST_USE bool haetae_sign_message(const void *secret_key, const uint8_t randomness[HAETAE_RANDOMNESS_BYTES],
                                  const HaetaeMessage *message, uint8_t *signature);
MUST_USE bool haetae_verify_message(const void *public_key, const HaetaeMessage *message, const uint8_t *signature,
                                    size_t signature_size);
