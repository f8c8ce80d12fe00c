#include "testbed/recorder.h"

#include <netinet/in.h>

#include "base/clock.h"
#include "wire/packet.h"

#define HOLD_NS NS_PER_S

enum { MOST_HELD_BYTES = 64 << 20 };

typedef struct {
    gint64 time_ns;
    guint16 ports[DIRECTION_COUNT]; /* of TCP: the client's, if the packet goes that way. 0 for signalling */
    gboolean is_for_observer;
    gsize size;
    guint8 bytes[];
} HeldFrame;

struct Recorder {
    const SharedResults *results;
    Dump *dump;
    PacketObserver observer;
    gpointer data;
    gint64 to_unix_ns;
    GQueue held; /* of HeldFrame, the oldest first */
    gsize held_bytes;
};

Recorder *recorder_new(const SharedResults *results, Dump *dump, PacketObserver observer, gpointer data)
{
    return heap_new(Recorder, results, dump, observer, data, clock_read_ns(CLOCK_REALTIME) - clock_now_ns());
}

/* The attempt is looked up only now, since a client records its port after its SYN has left. */
static void pass_oldest_on(Recorder *recorder)
{
    g_autofree HeldFrame *frame = g_queue_pop_head(&recorder->held);
    recorder->held_bytes -= frame->size;
    const SharedResults *results = recorder->results;
    Direction direction = results->attempt_of_port[frame->ports[DIRECTION_UP]] ? DIRECTION_UP : DIRECTION_DOWN;
    guint number = frame->time_ns < results->began_ns ? 0 : results->attempt_of_port[frame->ports[direction]];
    Cursor bytes = cursor_over(frame->bytes, frame->size);
    if (frame->is_for_observer && number > 0)
        recorder->observer(recorder->data, number - 1, direction, bytes, frame->time_ns);
    else if (!frame->is_for_observer && (number > 0 || !frame->ports[DIRECTION_UP]))
        dump_add_frame(recorder->dump, bytes, frame->time_ns + recorder->to_unix_ns);
}

static void hold(Recorder *recorder, Cursor frame, Cursor ip_packet, gint64 time_ns, gboolean is_for_observer)
{
    IpPacket ip;
    Segment tcp;
    if (!packet_read_ip(ip_packet, &ip) || ip.protocol != IPPROTO_TCP || !packet_read_tcp(&ip, &tcp))
        tcp = (Segment){0};
    HeldFrame *added = g_malloc(sizeof *added + frame.size);
    *added = (HeldFrame){time_ns, {tcp.from_port, tcp.to_port}, is_for_observer, frame.size};
    memcpy(added->bytes, frame.data, frame.size);
    GList *earlier = recorder->held.tail;
    while (earlier && ((const HeldFrame *)earlier->data)->time_ns > time_ns)
        earlier = earlier->prev;
    g_queue_insert_after(&recorder->held, earlier, added);
    recorder->held_bytes += frame.size;
    while (recorder->held.head && (recorder->held_bytes > MOST_HELD_BYTES ||
                                   ((const HeldFrame *)recorder->held.head->data)->time_ns < time_ns - HOLD_NS))
        pass_oldest_on(recorder);
}

void recorder_capture(Recorder *recorder, Cursor frame, Cursor ip_packet, gint64 time_ns)
{
    hold(recorder, frame, ip_packet, time_ns, FALSE);
}

void recorder_observe(Recorder *recorder, Cursor ip_packet, gint64 time_ns)
{
    hold(recorder, ip_packet, ip_packet, time_ns, TRUE);
}

gboolean recorder_close(Recorder *recorder, GError **error)
{
    while (recorder->held.head)
        pass_oldest_on(recorder);
    Dump *dump = recorder->dump;
    g_free(recorder);
    return !dump || dump_flush(dump, error);
}
