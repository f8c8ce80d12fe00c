/* Quick hashes for tables: digests of 64 bits for packets, and the keys by which a packet finds its flow. */
#pragma once

#include "record/event.h"
#include "wire/packet.h"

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

/* Takes the next eight bytes or fewer, as a number. */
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

/* A digest of 128 bits, so that two do not collide by chance. All zeros is no key. */
typedef struct {
    guint64 words[2];
} Key;

/* `kind` keeps apart keys that are made of the same numbers. */
Key key_new(guint kind, guint64 number);
Key key_derive(Key key, guint kind, guint64 number);
Key key_with(Key key, Cursor bytes);

/* For a packet that goes in `direction`. The first returns its two ports as one number, the client's first. The others
 * return a key of its two hosts with a number or with those ports, which is the same in both directions. */
guint32 key_ports(const Segment *segment, Direction direction);
Key key_between(guint64 number, const IpPacket *ip, Direction direction);
Key key_of_connection(const IpPacket *ip, const Segment *segment, Direction direction);

/* For a GHashTable. */
guint key_hash(gconstpointer key);
gboolean key_equal(gconstpointer a, gconstpointer b);
