/* The encryption scheme under the KEM (figure 7), and the encodings of its keys and ciphertexts. A vector is an array
 * of `rank` spectra. */
#pragma once

#include "smaugt/ring.h"

#include <stdbool.h>

/* A public key is opened into this many spectra: the rows of A, and b as one more row. */
static inline size_t smaugt_public_spectra(const SmaugtParameters *parameters)
{
    return (parameters->rank + 1) * parameters->rank;
}

/* `seeds` has the secret seed and then that of A. Writes the public key, and s. */
void smaugt_generate(const SmaugtParameters *parameters, const uint8_t *seeds, uint8_t *public_key, uint8_t *secret);

/* Every string of the right length is a public key. */
void smaugt_read_public(const SmaugtParameters *parameters, SmaugtSpectrum *key, const uint8_t *bytes);
/* Fails unless each polynomial is ternary and of the set's weight. */
bool smaugt_read_secret(const SmaugtParameters *parameters, SmaugtSpectrum *secret, const uint8_t *bytes);
/* Whether b + A s is no larger than an error can be. `bytes` is the public key that was opened into `key`. */
bool smaugt_is_pair(const SmaugtParameters *parameters, const SmaugtSpectrum *key, const SmaugtSpectrum *secret,
                    const uint8_t *bytes);

void smaugt_encrypt(const SmaugtParameters *parameters, const SmaugtSpectrum *key, const uint8_t *message,
                    const uint8_t *seed, uint8_t *ciphertext);
/* `message` has room for 32 bytes, whatever the set. */
void smaugt_decrypt(const SmaugtParameters *parameters, const SmaugtSpectrum *secret, const uint8_t *ciphertext,
                    uint8_t *message);
