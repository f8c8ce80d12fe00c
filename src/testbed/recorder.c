#include "testbed/recorder.h"

#include "base/clock.h"

#define HOLD_NS NS_PER_S

enum { MOST_HELD_BYTES = 64 << 20 };

typedef struct {
    gint64 time_ns;
    guint16 ports[2]; /* of TCP; 0 for signalling */
    gsize size;
    guint8 bytes[];
} HeldFrame;

struct Recorder {
    Dump *dump;
    const SharedResults *results;
    gint64 to_unix_ns;
    GQueue held; /* of HeldFrame, the oldest first */
    gsize held_bytes;
};

Recorder *recorder_new(Dump *dump, const SharedResults *results)
{
    return g_memdup2(&(Recorder){dump, results, clock_read_ns(CLOCK_REALTIME) - clock_now_ns()}, sizeof(Recorder));
}

/* Asked late, since a client names its port only after its SYN has left. */
static gboolean is_of_warm_up(const SharedResults *results, const HeldFrame *frame)
{
    return frame->ports[0] && (frame->time_ns < results->began_ns || !(results->attempt_of_port[frame->ports[0]] ||
                                                                       results->attempt_of_port[frame->ports[1]]));
}

static void write_oldest(Recorder *recorder)
{
    g_autofree HeldFrame *frame = g_queue_pop_head(&recorder->held);
    recorder->held_bytes -= frame->size;
    if (!is_of_warm_up(recorder->results, frame))
        dump_add_frame(recorder->dump, cursor_over(frame->bytes, frame->size), frame->time_ns + recorder->to_unix_ns);
}

/* RFC 791 section 3.1. */
static void read_ports(Cursor ip_packet, guint16 ports[2])
{
    enum { PROTOCOL_OFFSET = 9, PROTOCOL_TCP = 6 };
    Cursor header = ip_packet;
    cursor_take(&ip_packet, 4 * (gsize)(cursor_u8(&header) & 0x0f));
    cursor_take(&header, PROTOCOL_OFFSET - 1);
    gboolean is_tcp = cursor_u8(&header) == PROTOCOL_TCP;
    for (int i = 0; i < 2; i++)
        ports[i] = is_tcp ? cursor_u16(&ip_packet) : 0;
}

void recorder_add(Recorder *recorder, Cursor frame, Cursor ip_packet, gint64 time_ns)
{
    HeldFrame *added = g_malloc(sizeof *added + frame.size);
    *added = (HeldFrame){.time_ns = time_ns, .size = frame.size};
    memcpy(added->bytes, frame.data, frame.size);
    read_ports(ip_packet, added->ports);
    GList *earlier = recorder->held.tail;
    while (earlier && ((const HeldFrame *)earlier->data)->time_ns > time_ns)
        earlier = earlier->prev;
    g_queue_insert_after(&recorder->held, earlier, added);
    recorder->held_bytes += frame.size;
    while (recorder->held.head && (recorder->held_bytes > MOST_HELD_BYTES ||
                                   ((const HeldFrame *)recorder->held.head->data)->time_ns < time_ns - HOLD_NS))
        write_oldest(recorder);
}

gboolean recorder_close(Recorder *recorder, GError **error)
{
    while (recorder->held.head)
        write_oldest(recorder);
    Dump *dump = recorder->dump;
    g_free(recorder);
    return dump_flush(dump, error);
}
