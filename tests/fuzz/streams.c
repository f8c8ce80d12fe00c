/* Gives every dissector of TCP or UDP a series of payloads between two ports, without the layers around them. Each
 * has a byte of flags, and a length of two bytes. */
#include "base/clock.h"
#include "capture/layers.h"
#include "fuzz.h"
#include "protocols/eap/dissector/dissector.h"
#include "protocols/protocols.h"

enum { IS_UP = 0x80, IS_TCP = 0x40, IS_CUT = 0x20, TCP_FLAGS = 0x17 };

static gboolean check(const Flow *flow, gpointer data, GError **error)
{
    (void)data, (void)error;
    const Trace *trace = flow->trace;
    if (flow->dissector == &eap_dissector)
        return TRUE;
    g_assert_true(trace->started && trace->last_ns >= trace->started_ns);
    g_assert_true(flow->connection || trace->outcome != OUTCOME_SUCCESS || trace->bytes[DIRECTION_DOWN] > 0);
    return TRUE;
}

static void add(Capture *capture, guint8 flags, Cursor bytes)
{
    gboolean is_up = (flags & IS_UP) != 0;
    IpPacket ip = {.version = 4};
    Segment segment = {.from_port = is_up ? 1 : 2, .to_port = is_up ? 2 : 1, .flags = flags & TCP_FLAGS};
    if (flags & IS_TCP) {
        segment.sequence = cursor_u32(&bytes);
        segment.acknowledged = cursor_u32(&bytes);
    }
    segment.payload = cursor_over(bytes.data, bytes.size);
    segment.length = (guint)bytes.size + (flags & IS_CUT ? 1200 : 0);
    if (flags & IS_TCP)
        tcp_add(capture, &ip, &segment, DUPLICATE_NONE);
    else
        layers_offer_datagram(capture, &ip, &segment, ARRIVAL_WHOLE);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(Capture) capture = capture_new(protocols_dissectors(), check, NULL);
    for (Cursor in = cursor_over(data, size); in.size > 0; capture->now_ns += NS_PER_MS) {
        guint8 flags = cursor_u8(&in);
        add(capture, flags, cursor_vector(&in, 2));
    }
    flows_finish(capture);
    g_assert_cmpuint(capture->held_bytes, ==, 0);
    return 0;
}
