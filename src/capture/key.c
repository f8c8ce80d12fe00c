#include "capture/key.h"

ALWAYS_INLINE Key mix(Key key, guint64 word)
{
    return (Key){{digest_mix(key.words[0], word), digest_mix_by(key.words[1], word, 0xd6e8feb86659fd93)}};
}

Key key_derive(Key key, guint kind, guint64 number)
{
    return mix(mix(key, (guint64)kind << 8), number);
}

Key key_new(guint kind, guint64 number)
{
    return key_derive((Key){{1, 2}}, kind, number);
}

Key key_with(Key key, Cursor bytes)
{
    key = mix(key, bytes.size);
    while (bytes.size > 0)
        key = mix(key, digest_next_word(&bytes));
    return key;
}

ALWAYS_INLINE Key mix_address(Key key, const guint8 *address)
{
    Cursor bytes = cursor_over(address, IP_ADDRESS_BYTES);
    key = mix(key, digest_next_word(&bytes));
    return mix(key, digest_next_word(&bytes));
}

Key key_between(guint64 number, const IpPacket *ip, Direction direction)
{
    gboolean is_up = direction == DIRECTION_UP;
    return mix_address(mix_address(key_new(0, number), is_up ? ip->from : ip->to), is_up ? ip->to : ip->from);
}

guint key_hash(gconstpointer key)
{
    return (guint)((const Key *)key)->words[0];
}

gboolean key_equal(gconstpointer a, gconstpointer b)
{
    return memcmp(a, b, sizeof(Key)) == 0;
}

guint32 key_ports(const Segment *segment, Direction direction)
{
    guint32 from = segment->from_port, to = segment->to_port;
    return direction == DIRECTION_UP ? from << 16 | to : to << 16 | from;
}

Key key_of_connection(const IpPacket *ip, const Segment *segment, Direction direction)
{
    return key_between(key_ports(segment, direction), ip, direction);
}
