/* Keys by which a packet finds its flow. */
#pragma once

#include "capture/digest.h"
#include "record/event.h"
#include "wire/packet.h"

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
