/* Expands a seed, for schemes whose specification leaves the generator open: the ChaCha20 block function (RFC 8439)
 * with a zero nonce. The caller wipes the state. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { CHACHA_LANES = 16, CHACHA_BATCH_WORDS = 16 * CHACHA_LANES };

typedef struct {
    uint32_t key[8];
    uint64_t counter; /* of blocks; starts at zero */
} ChaCha;

/* count is a multiple of CHACHA_BATCH_WORDS. Blocks are made side by side and left so: within a batch, word w of block
 * b stands at w * CHACHA_LANES + b. */
void chacha_fill(ChaCha *chacha, uint32_t *words, size_t count);
