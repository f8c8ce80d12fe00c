/* The challenge: a binary polynomial, drawn from the hash of a commitment and a message (figure 4). */
#pragma once

#include "haetae/parameters.h"

/* `high` has the rows of w1, and the low bits of `parities` count. The commitment's hash is treated as public, also for
 * an attempt that is then refused; the commitment itself is not. */
void haetae_challenge(const HaetaeParameters *parameters, uint8_t challenge[HAETAE_CHALLENGE_BYTES],
                      const HaetaePolynomial *high, const HaetaePolynomial *parities, const uint8_t *digest);
