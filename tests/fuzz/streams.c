/* Gives the readers of TCP, DTLS and QUIC a series of payloads between two ports, without the layers around them. Each
 * has a byte of flags, and a length of two bytes. */
#include "base/clock.h"
#include "capture/udp.h"
#include "fuzz.h"

enum { IS_UP = 0x80, IS_TCP = 0x40, IS_CUT = 0x20, TCP_FLAGS = 0x17 };

static gboolean check(Authentication *seen, gpointer data, GError **error)
{
    (void)data, (void)error;
    const EapTrace *trace = &seen->trace;
    g_assert_true(trace->base.started && trace->base.last_ns >= trace->base.started_ns);
    g_assert_true(seen->transport == TRANSPORT_TCP || trace->base.outcome != OUTCOME_SUCCESS ||
                  trace->base.bytes[DIRECTION_DOWN] > 0);
    return TRUE;
}

static void add(Sessions *sessions, guint8 flags, Cursor bytes)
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
        tcp_sessions_add(sessions, &ip, &segment, DUPLICATE_NONE);
    else
        udp_sessions_add(sessions, &ip, &segment);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    CaptureTotals totals = {0};
    g_autoptr(GHashTable) by_key = g_hash_table_new(key_hash, key_equal);
    Sessions sessions = {by_key, .totals = &totals, .sink = check};
    for (Cursor in = cursor_over(data, size); in.size > 0; sessions.now_ns += NS_PER_MS) {
        guint8 flags = cursor_u8(&in);
        add(&sessions, flags, cursor_vector(&in, 2));
    }
    sessions_finish(&sessions);
    g_assert_cmpuint(sessions.held_bytes, ==, 0);
    return 0;
}
