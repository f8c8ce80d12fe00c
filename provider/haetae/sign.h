/* Signing (figure 14) and verifying (figure 15), given the message's digest mu, which is a long seed in size. */
#pragma once

#include "haetae/keys.h"

/* Fails for lack of memory, or if the seed's streams run out before an attempt succeeds. */
bool haetae_sign(const HaetaeSecretKey *key, const uint8_t seed[HAETAE_LONG_SEED_BYTES], const uint8_t *digest,
                 uint8_t *signature);
bool haetae_verify(const HaetaePublicKey *key, const uint8_t *digest, const uint8_t *signature);
