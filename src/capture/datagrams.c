#include "capture/datagrams.h"

#include "base/clock.h"

/* The wait is Linux's ipfrag_time. */
enum { MOST_DATAGRAMS = 4096, MOST_BYTES = 8 << 20, MOST_FRAGMENTS = 128, WAIT_S = 30 };

typedef struct {
    Key key;
    GList link;
    gint64 began_ns;
    GSList *pieces; /* by offset */
    gsize bytes;
    guint length; /* 0 until the last fragment */
    gboolean is_reordered;
} Datagram;

struct Datagrams {
    GHashTable *by_key;
    GQueue waiting; /* the oldest first */
    gsize bytes;
    GByteArray *whole;
    guint64 *incomplete;
};

Piece *piece_new(gint64 time_ns, guint32 offset, guint length, Cursor bytes)
{
    Piece *piece = g_malloc(sizeof(Piece) + bytes.size);
    *piece = (Piece){time_ns, offset, length, (guint)bytes.size};
    if (bytes.size > 0)
        memcpy(piece->bytes, bytes.data, bytes.size);
    return piece;
}

Datagrams *datagrams_new(guint64 *incomplete)
{
    return heap_new(Datagrams, g_hash_table_new(key_hash, key_equal), .whole = g_byte_array_new(),
                    .incomplete = incomplete);
}

static void drop(Datagrams *datagrams, Datagram *datagram, gboolean is_complete)
{
    *datagrams->incomplete += !is_complete;
    datagrams->bytes -= datagram->bytes;
    g_hash_table_remove(datagrams->by_key, &datagram->key);
    g_queue_unlink(&datagrams->waiting, &datagram->link);
    g_slist_free_full(datagram->pieces, g_free);
    g_free(datagram);
}

void datagrams_free(Datagrams *datagrams)
{
    while (datagrams->waiting.head)
        drop(datagrams, datagrams->waiting.head->data, FALSE);
    g_hash_table_unref(datagrams->by_key);
    g_byte_array_unref(datagrams->whole);
    g_free(datagrams);
}

static Key datagram_key(const IpPacket *ip)
{
    return key_between((guint64)ip->id << 8 | ip->protocol, ip, DIRECTION_UP);
}

static Datagram *find(Datagrams *datagrams, gint64 time_ns, const IpPacket *ip)
{
    for (Datagram *oldest; (oldest = g_queue_peek_head(&datagrams->waiting));) {
        if (time_ns - oldest->began_ns <= WAIT_S * NS_PER_S && datagrams->waiting.length < MOST_DATAGRAMS &&
            datagrams->bytes < MOST_BYTES)
            break;
        drop(datagrams, oldest, FALSE);
    }
    Key key = datagram_key(ip);
    Datagram *datagram = g_hash_table_lookup(datagrams->by_key, &key);
    if (datagram)
        return datagram;
    datagram = g_new(Datagram, 1);
    *datagram = (Datagram){key, {datagram}, time_ns};
    g_hash_table_insert(datagrams->by_key, &datagram->key, datagram);
    g_queue_push_tail_link(&datagrams->waiting, &datagram->link);
    return datagram;
}

static gint compare_offsets(gconstpointer a, gconstpointer b)
{
    return (gint)((const Piece *)a)->offset - (gint)((const Piece *)b)->offset;
}

/* Returns the number of contiguous bytes from the datagram's start. */
static guint reach(const Datagram *datagram)
{
    guint end = 0;
    for (const GSList *link = datagram->pieces; link; link = link->next) {
        const Piece *piece = link->data;
        end = piece->offset <= end ? MAX(end, piece->offset + piece->length) : end;
    }
    return end;
}

static void join(const Datagram *datagram, GByteArray *whole)
{
    g_byte_array_set_size(whole, 0);
    for (const GSList *link = datagram->pieces; link && ((Piece *)link->data)->offset <= whole->len;
         link = link->next) {
        const Piece *piece = link->data;
        Cursor bytes = cursor_over(piece->bytes, piece->size);
        cursor_take(&bytes, whole->len - piece->offset);
        put_bytes(whole, bytes);
    }
}

gboolean datagrams_lacks(const Datagrams *datagrams, const IpPacket *ip)
{
    Key key = datagram_key(ip);
    const Datagram *datagram = g_hash_table_lookup(datagrams->by_key, &key);
    return datagram && !g_slist_find_custom(datagram->pieces, &(Piece){.offset = ip->offset}, compare_offsets);
}

guint datagrams_add(Datagrams *datagrams, gint64 time_ns, IpPacket *ip, Arrival *arrival)
{
    Datagram *datagram = find(datagrams, time_ns, ip);
    guint earlier_count = g_slist_length(datagram->pieces);
    if (earlier_count >= MOST_FRAGMENTS)
        return 0;
    datagram->is_reordered |= ip->offset > reach(datagram);
    datagram->pieces = g_slist_insert_sorted(datagram->pieces, piece_new(time_ns, ip->offset, ip->length, ip->payload),
                                             compare_offsets);
    datagram->bytes += sizeof(Piece) + ip->payload.size;
    datagrams->bytes += sizeof(Piece) + ip->payload.size;
    if (!ip->more_fragments)
        datagram->length = ip->offset + ip->length;
    if (datagram->length == 0 || reach(datagram) < datagram->length)
        return 0;
    join(datagram, datagrams->whole);
    ip->offset = 0;
    ip->more_fragments = FALSE;
    ip->length = datagram->length;
    ip->payload = cursor_over(datagrams->whole->data, MIN(datagrams->whole->len, ip->length));
    *arrival = datagram->is_reordered ? ARRIVAL_REORDERED : ARRIVAL_REASSEMBLED;
    drop(datagrams, datagram, TRUE);
    return earlier_count + 1;
}
