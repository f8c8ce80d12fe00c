/* DTLS datagrams to flows. A side's handshake messages are put in order as one stream, in which each has TLS's
 * header and starts at its sequence number times MESSAGE_SPACE. */
#include "protocols/dtls/dissector.h"

#include "capture/order.h"
#include "protocols/dtls/wire.h"
#include "protocols/tls/dissector/dissector.h"
#include "protocols/tls/scenario.h"

enum { MESSAGE_SPACE = 1 << 24, MOST_MESSAGE_BYTES = 1 << 20, MOST_MESSAGES = 100, HEADER_BYTES = 4 };

enum { KEY_CONNECTION };

typedef struct {
    TlsTrace trace;
    Key random;                            /* of the ClientHello; zeros until it is seen */
    guint32 message_ends[DIRECTION_COUNT]; /* of the one being read; 0 after a gap */
    gint cookie_sequence;                  /* of the last HelloVerifyRequest; -1 before any */
    gboolean was_answered;                 /* the client's records show that the server has sent some */
    gboolean is_full;                      /* a message was seen that an abbreviated handshake lacks */
    gboolean has_finished[DIRECTION_COUNT];
    Direction last_sender; /* whose datagram last held something new */
} Association;

/* Whether a record repeats an earlier one or advances the handshake. */
typedef enum { EFFECT_NONE, EFFECT_REPEAT, EFFECT_PROGRESS } Effect;

/* A cut ServerHello still names its choice. A cut ClientHello is left unread, since the client may send it again with
 * the cookie. */
static void abandon_message(Flow *flow, Direction direction)
{
    TlsTrace *trace = flow->state;
    ((Association *)flow->state)->message_ends[direction] = 0;
    trace->base.gaps |= GAP_CONTENT;
    trace->tls.partial[direction] = TRUE;
    if (direction == DIRECTION_DOWN)
        tls_view_skip(&trace->tls, direction, G_MAXSIZE);
    tls_reader_clear(&trace->tls.readers[direction]);
}

static void deliver(Flow *flow, Direction direction, gint64 time_ns G_GNUC_UNUSED, Cursor bytes, gsize missing_bytes)
{
    TlsTrace *trace = flow->state;
    guint32 *next = &flow->next_sequences[direction], start = *next - (guint32)(bytes.size + missing_bytes);
    guint32 *end = &((Association *)flow->state)->message_ends[direction];
    if (start % MESSAGE_SPACE == 0 && bytes.size >= HEADER_BYTES) {
        Cursor header = bytes;
        cursor_u8(&header);
        *end = start + HEADER_BYTES + cursor_number(&header, 3);
    }
    if (*end)
        tls_view_add_messages(&trace->tls, direction, cursor_take(&bytes, *end - start));
    gboolean is_last = *end && *next >= *end;
    if (missing_bytes > 0)
        abandon_message(flow, direction);
    if (is_last && *next / MESSAGE_SPACE == start / MESSAGE_SPACE) {
        *next = (start / MESSAGE_SPACE + 1) * MESSAGE_SPACE;
        *end = 0;
    }
}

static void finish(Flow *flow)
{
    const Association *association = flow->state;
    TlsTrace *trace = flow->state;
    for (Direction direction = 0; direction < DIRECTION_COUNT; direction++)
        order_flush(flow, direction, deliver);
    trace->tls.client_hello = TRUE;
    if (trace->tls.version && trace->tls.version < TLS_1_3 && association->has_finished[DIRECTION_DOWN])
        trace->tls.resumed = !association->is_full;
    if (trace->base.bytes[DIRECTION_DOWN] == 0 && association->was_answered)
        trace->base.gaps |= GAP_DIRECTION;
}

static Effect add_fragment(Flow *flow, Direction direction, const DtlsFragment *fragment)
{
    Association *association = flow->state;
    guint32 start = (guint32)fragment->sequence * MESSAGE_SPACE;
    if (fragment->sequence >= MOST_MESSAGES || fragment->message_bytes > MOST_MESSAGE_BYTES)
        return EFFECT_NONE;
    /* RFC 6347 section 4.2.1: a server keeps no state for this message, so its stream starts with the ServerHello. */
    if (fragment->type == DTLS_HELLO_VERIFY_REQUEST && direction == DIRECTION_DOWN) {
        gboolean is_new = fragment->sequence > association->cookie_sequence;
        association->cookie_sequence = MAX(association->cookie_sequence, fragment->sequence);
        return is_new ? EFFECT_PROGRESS : EFFECT_REPEAT;
    }
    association->was_answered |= fragment->sequence > 0 && flow->is_synchronised[DIRECTION_UP];
    association->is_full |= fragment->type >= TLS_CERTIFICATE && fragment->type <= TLS_CLIENT_KEY_EXCHANGE;
    if (!flow->is_synchronised[direction] &&
        fragment->type == (direction == DIRECTION_UP ? TLS_CLIENT_HELLO : TLS_SERVER_HELLO)) {
        flow->is_synchronised[direction] = TRUE;
        flow->next_sequences[direction] = start;
        flow->trace->gaps |= direction == DIRECTION_UP && start > 0 ? GAP_START | GAP_ROUNDS : 0;
    }
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    if (fragment->offset == 0)
        put_number(bytes, (guint32)fragment->type << 24 | fragment->message_bytes, HEADER_BYTES);
    Span span = {0, start + HEADER_BYTES + fragment->offset - bytes->len, bytes->len + fragment->length};
    put_bytes(bytes, fragment->data);
    span.bytes = cursor_over_array(bytes);
    if (order_is_repeat(flow, direction, span))
        return EFFECT_REPEAT;
    order_add(flow, direction, span, deliver);
    return EFFECT_PROGRESS;
}

/* Before DTLS 1.3, a side's first encrypted handshake record is its Finished. */
static Effect add_finished(Flow *flow, Direction direction)
{
    Association *association = flow->state;
    TlsTrace *trace = flow->state;
    if (association->has_finished[direction])
        return EFFECT_REPEAT;
    association->has_finished[direction] = association->was_answered = trace->tls.encrypted[direction] = TRUE;
    if (association->has_finished[direction_opposite(direction)])
        trace->base.outcome = OUTCOME_SUCCESS;
    return EFFECT_PROGRESS;
}

/* RFC 9147 sections 6.1 and 7: the handshake is in epoch 2, and the server acknowledges its end in epoch 3. An alert
 * has 2 bytes, as an empty ACK has, so neither proves anything. */
static Effect add_unified(Flow *flow, Direction direction, const DtlsRecord *record)
{
    enum { HANDSHAKE_EPOCH = 2, DATA_EPOCH = 3, ACK_ENTRY_BYTES = 16, AES_128_CCM_8 = 0x1305 };
    Association *association = flow->state;
    TlsTrace *trace = flow->state;
    gssize content_bytes = (gssize)record->body.size - 1 - (trace->tls.cipher == AES_128_CCM_8 ? 8 : 16);
    association->was_answered |= record->epoch >= HANDSHAKE_EPOCH;
    if (!record->is_sized || record->body.overrun || content_bytes <= TLS_ALERT_BYTES)
        return EFFECT_NONE;
    if (direction == DIRECTION_UP && record->epoch == HANDSHAKE_EPOCH &&
        content_bytes % ACK_ENTRY_BYTES != TLS_ALERT_BYTES)
        association->has_finished[direction] = TRUE;
    if (direction == DIRECTION_DOWN && record->epoch == DATA_EPOCH && association->has_finished[DIRECTION_UP])
        trace->base.outcome = OUTCOME_SUCCESS;
    return record->epoch >= HANDSHAKE_EPOCH ? EFFECT_PROGRESS : EFFECT_NONE;
}

static Effect add_alert(TlsTrace *trace, Direction direction, DtlsRecord *record)
{
    enum { WARNING = 1 };
    guint8 level = cursor_u8(&record->body), description = cursor_u8(&record->body);
    /* An encrypted one may be the close_notify of a connection whose Finished the capture missed. */
    if (record->epoch > 0 || record->body.overrun || (level == WARNING && description != TLS_CLOSE_NOTIFY))
        return EFFECT_NONE;
    tls_view_set_alert(&trace->tls, direction, description);
    trace->base.outcome = OUTCOME_FAILURE;
    return EFFECT_PROGRESS;
}

static Effect add_record(Flow *flow, Direction direction, DtlsRecord *record)
{
    if (record->type == DTLS_UNIFIED)
        return add_unified(flow, direction, record);
    if (record->type == TLS_ALERT)
        return add_alert(flow->state, direction, record);
    if (record->epoch == 1 && (record->type == TLS_HANDSHAKE || record->type == DTLS_WITH_ID))
        return add_finished(flow, direction);
    Effect effect = EFFECT_NONE;
    DtlsFragment fragment;
    while (record->type == TLS_HANDSHAKE && record->epoch == 0 && dtls_read_fragment(&record->body, &fragment)) {
        Effect added = add_fragment(flow, direction, &fragment);
        effect = MAX(effect, added);
    }
    return effect;
}

static void add_datagram(Flow *flow, Direction direction, const Segment *udp)
{
    Association *association = flow->state;
    TlsTrace *trace = flow->state;
    trace_add(&trace->base,
              &(Event){flow->table->capture->now_ns, PLACE_AP_AIR, direction, .missing_bytes = udp->length});
    trace->base.gaps |= udp->payload.size < udp->length ? GAP_CONTENT : 0;
    Effect effect = EFFECT_NONE;
    DtlsRecord record;
    for (Cursor rest = udp->payload; trace->base.outcome == OUTCOME_OPEN && dtls_read_record(&rest, &record);) {
        Effect added = add_record(flow, direction, &record);
        effect = MAX(effect, added);
    }
    trace->base.retransmissions += effect == EFFECT_REPEAT;
    if (effect == EFFECT_PROGRESS) {
        trace->base.round_trips += direction == DIRECTION_DOWN && association->last_sender == DIRECTION_UP;
        association->last_sender = direction;
    }
    flow_touch(flow);
}

static Flow *start(FlowTable *table, const IpPacket *ip, const Segment *udp)
{
    Flow *reverse = flow_find(table, key_of_connection(ip, udp, DIRECTION_DOWN));
    if (reverse)
        flow_forget(reverse);
    Flow *flow = flow_start(table);
    Association *association = flow->state;
    association->cookie_sequence = -1;
    association->last_sender = DIRECTION_UP;
    flow_set_key(flow, KEY_CONNECTION, key_of_connection(ip, udp, DIRECTION_UP));
    flow_set_hosts(flow, ip, DIRECTION_UP);
    return flow;
}

/* RFC 6347 section 4.2.1: a client keeps its random through the cookie exchange, so another is another handshake. */
static Flow *find_or_start(FlowTable *table, const IpPacket *ip, const Segment *udp, const DtlsFragment *hello)
{
    Flow *flow = flow_find(table, key_of_connection(ip, udp, DIRECTION_UP));
    Cursor bytes = dtls_hello_random(hello);
    Key random = bytes.size > 0 ? key_with((Key){0}, bytes) : (Key){0};
    Key known = flow ? ((const Association *)flow->state)->random : (Key){0};
    if (flow && random.words[0] && known.words[0] && !key_equal(&random, &known) &&
        (hello->sequence == 0 || flow->has_ended))
        flow_forget(g_steal_pointer(&flow));
    flow = flow ? flow : start(table, ip, udp);
    Association *association = flow->state;
    association->random = association->random.words[0] ? association->random : random;
    return flow;
}

static gboolean add(FlowTable *table, const IpPacket *ip, const Segment *udp, Arrival arrival G_GNUC_UNUSED)
{
    Cursor rest = udp->payload;
    DtlsRecord first;
    DtlsFragment hello;
    if (!dtls_read_record(&rest, &first))
        return FALSE;
    gboolean is_hello = first.type == TLS_HANDSHAKE && first.epoch == 0 && dtls_read_fragment(&first.body, &hello) &&
                        hello.type == TLS_CLIENT_HELLO;
    Direction direction = DIRECTION_UP;
    Flow *flow =
        is_hello ? find_or_start(table, ip, udp, &hello) : flow_find(table, key_of_connection(ip, udp, direction));
    if (!flow)
        flow = flow_find(table, key_of_connection(ip, udp, direction = DIRECTION_DOWN));
    if (flow && !flow->has_ended)
        add_datagram(flow, direction, udp);
    return flow != NULL;
}

static void add_findings(Observation *observation, FindingCounter *counter)
{
    const TlsTrace *trace = observation->flow->state;
    HybridFixes fixes = HYBRID_FIXES("");
    if (trace->tls.version < TLS_1_3)
        fixes.on_clients = fixes.on_both = "Post-quantum groups need DTLS 1.3 on both sides, or TLS 1.3 in its place.";
    tls_add_findings_with(observation, fixes, counter);
}

const Dissector dtls_dissector = {
    .label = "(DTLS)",
    .kind = "dtls",
    .cell_type = &tls_cell_type,
    .counts = COUNT_BYTES | COUNT_ROUND_TRIPS | COUNT_RETRANSMISSIONS,
    .state_size = sizeof(Association),
    .shared_size = sizeof(TlsShared),
    .add_datagram = add,
    .held_bytes = tls_held_bytes,
    .finish = finish,
    .clear = tls_clear,
    .clear_shared = tls_clear_shared,
    .explain = tls_explain_datagrams,
    .describe = tls_describe_connection,
    .add_findings = add_findings,
    .put_fields = tls_put_fields,
    .carries_tls = TRUE,
};
