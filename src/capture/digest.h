/* A quick hash of 64 bits, for tables of packets. */
#pragma once

#include "base/cursor.h"

static inline guint64 digest_mix_by(guint64 digest, guint64 word, guint64 odd)
{
    guint64 value = (digest ^ word) * odd;
    value = (value ^ value >> 32) * odd;
    return value ^ value >> 29;
}

static inline guint64 digest_mix(guint64 digest, guint64 word)
{
    return digest_mix_by(digest, word, 0x9e3779b97f4a7c15);
}

/* The next eight bytes or fewer, as a number. */
ALWAYS_INLINE guint64 digest_next_word(Cursor *bytes)
{
    guint64 word = 0;
    if (bytes->size >= sizeof word) {
        memcpy(&word, cursor_take(bytes, sizeof word).data, sizeof word);
        return word;
    }
    Cursor part = cursor_rest(bytes);
    for (gsize i = 0; i < part.size; i++)
        word = word << 8 | part.data[i];
    return word;
}

static inline guint64 digest_with(guint64 digest, Cursor bytes)
{
    while (bytes.size > 0)
        digest = digest_mix(digest, digest_next_word(&bytes));
    return digest;
}
