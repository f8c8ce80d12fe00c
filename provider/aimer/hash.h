/* The hashes of section 4.1.2 that run one at a time. */
#pragma once

#include "aimer/parameters.h"
#include "common/keccak.h"

/* Only the first two field elements of a digest are used. */
typedef struct {
    uint8_t bytes[2 * AIMER_MAX_BYTES];
} AimerDigest;

static inline void aimer_hash_start(const AimerLevel *level, Keccak *hash, AimerHash prefix)
{
    keccak_start(hash, level->hash_rate);
    keccak_absorb(hash, &(uint8_t){prefix}, 1);
}

static inline void aimer_hash_element(const AimerLevel *level, Keccak *hash, AimerElement element)
{
    keccak_absorb(hash, (const uint8_t *)element.word, 8 * level->words);
}

static inline void aimer_hash_digest(const AimerLevel *level, Keccak *hash, const AimerDigest *digest)
{
    keccak_absorb(hash, digest->bytes, 16 * level->words);
}

static inline AimerDigest aimer_hash_finish(const AimerLevel *level, Keccak *hash)
{
    AimerDigest digest = {0};
    keccak_finish(hash, KECCAK_SHAKE);
    keccak_squeeze(hash, digest.bytes, 16 * level->words);
    return digest;
}

/* ExpandIV, ExpandH1 and ExpandH2, which have no prefix. */
static inline void aimer_hash_expand(const AimerLevel *level, Keccak *hash, const void *seed, size_t elements)
{
    keccak_start(hash, level->hash_rate);
    keccak_absorb(hash, seed, elements * 8 * level->words);
    keccak_finish(hash, KECCAK_SHAKE);
}

static inline AimerElement aimer_hash_next(const AimerLevel *level, Keccak *hash)
{
    AimerElement element = {0};
    keccak_squeeze(hash, (uint8_t *)element.word, 8 * level->words);
    return element;
}
